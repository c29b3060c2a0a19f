# Installing, and the source archive. The program finds its companions beside its own file, so they
# all go in one folder, with a link from bin.

PREFIX ?= /usr/local
INSTALLED = $(DESTDIR)$(PREFIX)
PRIVATE = $(INSTALLED)/lib/heapsim
FILE_LIST = $(PRIVATE)/installed-files
DISTRIBUTION = heapsim-$(VERSION)
COMPANIONS = $(patsubst $(BUILD)/%,%,$(RECORDER_PRODUCTS) $(REAL_PRODUCTS) $(CONFIRM_PRODUCTS))

$(BUILD)/heapsim.1: $(BUILD)/heapsim
	$< manual > $@

$(BUILD)/heapsim.bash: $(BUILD)/heapsim
	$< completion > $@

# Everything goes to a temporary folder first. Its listing is what `uninstall` removes, and a
# failure there leaves an earlier installation whole.
install: absolute-prefix all $(BUILD)/heapsim.1 $(BUILD)/heapsim.bash
	@set -e; umask 022; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; \
	$(MAKE) -s install-files DESTDIR="$$stage"; \
	(cd "$$stage$(PREFIX)"; touch lib/heapsim/installed-files; \
	    find . ! -type d > lib/heapsim/installed-files; chmod -R u+w,go=u,go-w .); \
	mkdir -p "$(PRIVATE)"; $(MAKE) -s uninstall; \
	tar -C "$$stage$(PREFIX)" -cf - -T "$$stage$(PREFIX)/lib/heapsim/installed-files" | \
	    tar -C "$(INSTALLED)" -xf -
	@echo "installed $(INSTALLED)/bin/heapsim"

install-files: $(if $(WRITER_PRODUCTS),install-writer)
	install -d "$(PRIVATE)/report" "$(INSTALLED)/bin" "$(INSTALLED)/share/doc/heapsim"
	cd $(BUILD) && cp -RL --parents heapsim $(COMPANIONS) "$(PRIVATE)"
	tar -C scripts --exclude=__pycache__ -cf - report | tar -C "$(PRIVATE)" --no-same-owner -xf -
	ln -sfn ../lib/heapsim/heapsim "$(INSTALLED)/bin/heapsim"
	install -D -m 644 $(BUILD)/heapsim.1 "$(INSTALLED)/share/man/man1/heapsim.1"
	install -D -m 644 $(BUILD)/heapsim.bash "$(INSTALLED)/share/bash-completion/completions/heapsim"
	cp -R README.md CHANGELOG.md docs "$(INSTALLED)/share/doc/heapsim"

uninstall: absolute-prefix
	@if [ -f "$(FILE_LIST)" ]; then cd "$(INSTALLED)" && \
	    xargs -d '\n' -a lib/heapsim/installed-files rm -f && \
	    for folder in lib/heapsim share/doc/heapsim; do \
	        [ ! -d $$folder ] || find $$folder -type d -empty -delete; done; fi

absolute-prefix:
	@case "$(PREFIX)" in /*) ;; *) echo "PREFIX must be an absolute path, not '$(PREFIX)'" >&2; exit 1 ;; esac

dist:
	@mkdir -p $(BUILD)
	git --git-dir=.git archive --prefix=$(DISTRIBUTION)/ -o $(BUILD)/$(DISTRIBUTION).tar.gz HEAD
	@echo "$(BUILD)/$(DISTRIBUTION).tar.gz"

.PHONY: install install-files uninstall absolute-prefix dist

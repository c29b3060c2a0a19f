# libheapsim. It is linked into one object first, so that the static library too shows only heapsim_*.

PREFIX ?= /usr/local
WRITER = $(BUILD)/writer
WRITER_SONAME = libheapsim.so.0
WRITER_LIBRARIES = glib-2.0 libzstd liblz4 libxxhash
WRITER_SOURCES = $(wildcard traces/writer/*.c traces/writer/example/*.c)
WRITER_OBJECTS = $(patsubst %.c,$(WRITER)/objects/%.o,$(wildcard traces/writer/*.c))
WRITER_COMMON = $(patsubst %.c,$(WRITER)/objects/%.o,$(wildcard support/*.c) \
    $(addprefix traces/,builder.c rules.c binary_writer.c))
WRITER_PRODUCTS = $(WRITER)/libheapsim.a $(WRITER)/$(WRITER_SONAME)

$(WRITER)/objects/%.o: %.c Makefile traces/writer/build.mk | libraries
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) -fPIC -fno-semantic-interposition -MMD -MP -c -o $@ $<

# An archive, so that the linker takes only what is called.
$(WRITER)/common.a: $(WRITER_COMMON)
	$(RM) $@ && $(AR) rcs $@ $^

$(WRITER)/heapsim.o: $(WRITER_OBJECTS) $(WRITER)/common.a
	$(LD) -r -o $@ $^
	objcopy --wildcard --keep-global-symbol='heapsim_*' $@

$(WRITER)/libheapsim.a: $(WRITER)/heapsim.o
	$(AR) rcs $@ $^

$(WRITER)/$(WRITER_SONAME): $(WRITER)/heapsim.o
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(WRITER_SONAME) -o $@ $^ \
	    $$(pkg-config --libs $(WRITER_LIBRARIES))

install-writer: $(WRITER_PRODUCTS)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" traces/writer/heapsim.h
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(WRITER_PRODUCTS)
	ln -sf $(WRITER_SONAME) "$(DESTDIR)$(PREFIX)/lib/libheapsim.so"
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|; s|@LIBRARIES@|$(WRITER_LIBRARIES)|' \
	    -e '/^prefix=/s/ /\\ /g' traces/writer/heapsim.pc.in | \
	    install -D -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/lib/pkgconfig/heapsim.pc"

# These include the header by its installed name.
tidy/traces/writer/example/% tidy/tests/programs/writer_calls.c: TIDY_FLAGS = -Itraces/writer

.PHONY: install-writer
-include $(WRITER_OBJECTS:.o=.d) $(WRITER_COMMON:.o=.d)

# The tasks that go beyond building. Each installs what it lacks and then calls make again, because
# the compiler's flags can be read only once the libraries are there.

PYTHON = /usr/bin/python3
MEASURE = BUILD=$(BUILD) PYTHONPATH=scripts $(PYTHON) -B -m measure
AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
HEAPSIM = $(abspath $(BUILD))/heapsim
WORKLOAD = traces/workloads/workload

NATIVE_WORKLOADS := $(shell $(WORKLOAD) list native)
JAVA_WORKLOADS := $(shell $(WORKLOAD) list java)
NATIVE_TRACES = $(NATIVE_WORKLOADS:%=$(BUILD)/traces/%.hst)
JAVA_TRACES = $(JAVA_WORKLOADS:%=$(BUILD)/traces/%.hst)
WARM_UP_RUNS = 2

BUILD_PACKAGES = binutils libc6-dev pkg-config valgrind libglib2.0-dev libjansson-dev \
    libzstd-dev liblz4-dev libxxhash-dev zlib1g-dev llvm python3-matplotlib libjs-vega
TEST_PACKAGES = python3-pytest python3-pytest-xdist clang-22 time gzip mawk default-jdk-headless git man-db strace \
    chromium chromium-driver python3-selenium poppler-utils rustc
SLURM_PACKAGES = python3-pytest slurm-wlm munge
LINT_PACKAGES = clang-format-22 clang-tidy-22 mypy python3-scipy
REAL_PACKAGES = libjemalloc2 libmimalloc2.0 libtcmalloc-minimal4 libgc1
TEST_PACKAGES += python3-scipy heaptrack libc-devtools zstd $(REAL_PACKAGES)

# $(call set_up,PURPOSE,PACKAGES,WORKLOADS)
define set_up
@scripts/require-packages "$1" $(BUILD_PACKAGES) $2 $(if $3,$$($(WORKLOAD) packages $3))
+@$(AGAIN) -s all
endef

# A trace outlives rebuilds of heapsim; delete it to record it again.
$(BUILD)/traces/%.hst:
	@mkdir -p $(@D)
	@echo "recording $*"
	@$(WORKLOAD) prepare $(*F) $(BUILD)/inputs/$(*F)
	@$(WORKLOAD) run $(*F) $(BUILD)/inputs/$(*F) $(HEAPSIM) record -o $(abspath $@) \
	    $(if $(filter $(*F),$(JAVA_WORKLOADS)),--warmup $(WARM_UP_RUNS)) --

# With a JDK, so that Java programs can be recorded too.
packages:
	@scripts/require-packages heapsim $(BUILD_PACKAGES) default-jdk-headless

demo:
	$(call set_up,the demo,,$(NATIVE_WORKLOADS))
	+@$(AGAIN) -s $(NATIVE_TRACES)
	$(HEAPSIM) sweep $(NATIVE_TRACES) -o $(BUILD)/demo
	$(HEAPSIM) report $(BUILD)/demo

SANITIZED = $(BUILD)/sanitized
SANITIZER_FLAGS = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -DCHECK_INVARIANTS
# The tests left out are of programs of their own, such as the recorder, which sanitizers do not see.
SIMULATOR_TESTS = $(filter-out tests/test_record% tests/test_report% tests/test_workloads.py \
    tests/test_tutorial.py tests/test_prices.py tests/test_study.py tests/test_install.py tests/test_slurm.py,$(wildcard tests/test_*.py))

# Sanitized replays are slow, so the managers' largest tests give each manager one of its traces.
SANITIZED_CHOICE = -k 'not ((full_collections_keep or a_step_below) and ([0- or [2- or [3- or [5-))'

PYTEST = $(PYTHON) -B -m pytest -q -p no:cacheprovider
# Some tests mostly wait, for a browser, a VM or a scheduler.
IN_PARALLEL = --numprocesses $(shell expr $$(nproc) + 1) --dist loadfile

test:
	$(call set_up,the tests,$(TEST_PACKAGES),$(NATIVE_WORKLOADS))
	+@$(AGAIN) -s test-programs
	HEAPSIM=$(HEAPSIM) $(PYTEST) $(IN_PARALLEL) --ignore tests/test_slurm.py

test-sanitized:
	$(call set_up,the tests,$(TEST_PACKAGES))
	+@$(AGAIN) -s test-programs BUILD=$(SANITIZED) PLAIN_BUILD=$(BUILD) CFLAGS='$(SANITIZER_FLAGS)'
	HEAPSIM=$(SANITIZED)/heapsim $(PYTEST) $(IN_PARALLEL) $(SIMULATOR_TESTS) $(SANITIZED_CHOICE) \
	    $(if $(SHARE),--share $(SHARE))

# Only the programs that link Valgrind, or run under it, are built again. They are found beside
# heapsim, so that is copied.
NEWER = $(BUILD)/newer-valgrind
NEWER_PROGRAMS = $(patsubst $(BUILD)/%,$(NEWER)/%,$(RECORDER_PRODUCTS) $(REAL_PRODUCTS))
NEWER_TESTS = tests/test_record.py tests/test_real.py -k \
    'every_event or malloc_family or own_number or counted_exactly or unmapped or pass_the_check or accesses_miss'

$(NEWER)/prefix/lib/pkgconfig/valgrind.pc:
	micromamba create --quiet --yes --prefix $(abspath $(NEWER))/prefix --channel conda-forge valgrind

test-newer-valgrind: $(NEWER)/prefix/lib/pkgconfig/valgrind.pc
	$(call set_up,the tests,python3-pytest $(REAL_PACKAGES))
	+@PKG_CONFIG_PATH=$(abspath $(<D)) $(AGAIN) -s BUILD=$(NEWER) $(NEWER_PROGRAMS)
	cp $(HEAPSIM) $(NEWER)/heapsim
	HEAPSIM=$(NEWER)/heapsim $(PYTEST) $(NEWER_TESTS)

FUZZED = $(BUILD)/fuzz
FUZZ_SECONDS = 600
FUZZ_SOURCES = tests/fuzz_target.c $(filter-out sim/tape/tape.c sim/tape/reader.c sim/tape/describe.c sim/tape/claims.c sim/tape/hold%,\
    $(wildcard $(addsuffix /*.c,traces $(TAPE_FOLDERS) sim/machine sim/machine/trials)))

fuzz:
	$(call set_up,fuzzing,clang-22 libclang-rt-22-dev python3-pytest)
	+@$(AGAIN) -s $(FUZZED)/fuzz_target BUILD=$(FUZZED) FUZZED=$(FUZZED) CC=clang-22 \
	    CFLAGS='$(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link -DIS_FUZZED=1'
	$(PYTHON) -B tests/fuzz.py $(FUZZED) $(FUZZ_SECONDS) $(PARSERS)

$(FUZZED)/fuzz_target: $(FUZZ_SOURCES:%.c=$(BUILD)/objects/%.o)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

test-slurm:
	$(call set_up,the Slurm tests,$(SLURM_PACKAGES))
	HEAPSIM=$(HEAPSIM) $(PYTEST) tests/test_slurm.py

TIDY_SOURCES = $(SOURCES) traces/recording/launcher/main.c $(WRITER_SOURCES) $(REAL_PROGRAM_SOURCES) \
    $(CONFIRM_PROGRAM_SOURCES) $(PACER_SOURCE) \
    $(wildcard sim/native/*.c scripts/*/*.c tests/*.c tests/programs/*.c* traces/workloads/*/*.c)
tidy/%: TIDY_FLAGS = $(PROJECT_FLAGS)
tidy/%.cc tidy/%.cpp: TIDY_FLAGS = -std=c++23
tidy/sim/native/%: TIDY_FLAGS = $(PROJECT_FLAGS) -DNATIVE_POINTER_BYTES=8
$(RECORDER_TOOL_SOURCES:%=tidy/%): TIDY_FLAGS = $(RECORDER_TOOL_FLAGS)
$(RECORDER_AGENT_SOURCES:%=tidy/%): TIDY_FLAGS = $(RECORDER_AGENT_FLAGS)

# The analyser's default of 225,000 steps a function takes eight times as long.
tidy/%:
	@clang-tidy-22 --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics \
	    -Xclang -analyzer-config -Xclang max-nodes=20000

# ruff is not in Debian 12: take it from conda-forge or PyPI.
lint:
	@scripts/require-packages "the linters" $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES)
	@clang-format-22 --dry-run --Werror $$(git ls-files '*.[ch]' '*.cc' '*.cpp')
	ruff check --no-cache .
	ruff format --no-cache --check .
	$(PYTHON) -m mypy --cache-dir $(BUILD)/mypy scripts
	+@$(AGAIN) -k $(addprefix tidy/,$(TIDY_SOURCES) $(RECORDER_TOOL_SOURCES) $(RECORDER_AGENT_SOURCES))

calibrate:
	@scripts/require-packages calibration $(BUILD_PACKAGES) python3-scipy
	+@$(AGAIN) -s $(BUILD)/heapsim $(BUILD)/pacer
	$(MEASURE).calibrate $(MANAGER)
	+@$(AGAIN) -s $(BUILD)/heapsim

ALL_WORKLOADS = $(NATIVE_WORKLOADS) $(JAVA_WORKLOADS)
define record_all
$(call set_up,$1,python3-scipy,$(ALL_WORKLOADS))
+@$(AGAIN) -s $(NATIVE_TRACES) $(JAVA_TRACES)
endef

study:
	$(call record_all,the study)
	+@$(AGAIN) -s $(JAVA_WORKLOADS:%=$(BUILD)/traces/again/%.hst)
	$(MEASURE).study

study-counting:
	$(call record_all,the study)
	$(MEASURE).study_counting

study-space:
	$(call record_all,the study)
	+@$(AGAIN) -s $(BUILD)/traces/fragment.hst
	$(MEASURE).study_space

bench:
	$(call set_up,the benchmark,,$(NATIVE_WORKLOADS) fop)
	+@$(AGAIN) -s $(NATIVE_TRACES) $(BUILD)/traces/fop.hst
	$(MEASURE).bench native
	+@$(AGAIN) bench-large

bench-large:
	$(call set_up,the benchmark,$(REAL_PACKAGES) git perl lua5.4 jq tcl libxml2-utils,sqlite xsltproc \
	    $(filter $(shell $(WORKLOAD) list),$(WORKLOADS)))
	$(MEASURE).bench_large $(WORKLOADS)

bench-java:
	$(call record_all,the benchmark)
	$(MEASURE).bench $(or $(WORKLOADS),java)

bench-scale: $(BUILD)/steady_trace
	$(call set_up,the benchmark,,gawk)
	+@$(AGAIN) -s $(BUILD)/traces/gawk.hst
	$(MEASURE).bench_scale

bench-import:
	$(call set_up,the benchmark)
	$(MEASURE).bench_import

$(BUILD)/malloc_replay $(BUILD)/steady_trace: $(BUILD)/%: scripts/measure/%.c
	@mkdir -p $(@D)
	$(CC) -O2 -I. -o $@ $<

OTHER_JAVA_PACKAGES = checkstyle rhino bsh libsaxonhe-java
VALIDATIONS = validate-managers validate-recorder validate-costs validate-malloc validate-time validate-pauses \
    validate-collectors validate-sampling
validate-malloc: $(BUILD)/malloc_replay
validate-pauses validate-collectors: other-java-programs
other-java-programs:
	$(call set_up,validation,$(OTHER_JAVA_PACKAGES))
$(VALIDATIONS):
	$(call record_all,validation)
	$(MEASURE).$(subst -,_,$@) $(PROGRAMS)

# OpenJDK 21 and 25 are not Debian's: JDKS may list their folders.
validate-java:
	$(call set_up,validation,$(OTHER_JAVA_PACKAGES),$(JAVA_WORKLOADS))
	+@$(AGAIN) -s $(JAVA_TRACES)
	$(MEASURE).validate_java $(PROGRAMS)

validate-programs:
	$(call set_up,validation,$(REAL_PACKAGES) $(SUBJECT_PACKAGES) bc tcl cmake libxml2-utils,$(NATIVE_WORKLOADS))
	$(MEASURE).validate_programs $(PROGRAMS)

validate-libraries:
	$(call set_up,validation,$(REAL_PACKAGES),$(NATIVE_WORKLOADS))
	+@$(AGAIN) -s $(NATIVE_TRACES) $(BUILD)/real/resident_replay
	$(MEASURE).validate_libraries $(or $(WORKLOADS),gawk sqlite)

SUBJECT_PACKAGES = time clang git redis-server memcached nginx-light perl lua5.4 jq
validate-memory:
	$(call set_up,validation,$(REAL_PACKAGES) $(SUBJECT_PACKAGES),$(NATIVE_WORKLOADS))
	@for name in $(NATIVE_WORKLOADS); do $(WORKLOAD) prepare $$name $(BUILD)/inputs/$$name; done
	$(MEASURE).validate_memory $(PROGRAMS)

.PHONY: other-java-programs validate-programs validate-java validate-memory validate-libraries bench-import study study-counting study-space bench bench-large bench-java bench-scale $(VALIDATIONS) demo test test-sanitized \
    test-newer-valgrind test-slurm fuzz packages lint calibrate

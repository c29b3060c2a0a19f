VERSION = 0.3.0
BUILD ?= build
CFLAGS ?= -O2 -g

# A build with sanitizers takes from another the parts that they should not slow down or cannot enter.
PLAIN_BUILD ?= $(BUILD)

LIBRARIES = glib-2.0 jansson libzstd liblz4 zlib libxxhash
PROJECT_FLAGS := -std=c23 -D_GNU_SOURCE -DHEAPSIM_VERSION='"$(VERSION)"' -I. -pthread \
    -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LDLIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -pthread

MANAGER_FOLDERS = sim/interface collectors collectors/spaces collectors/barriers collectors/hotspot \
    collectors/plans allocators
SIMULATOR_FOLDERS = sim/survey sim/machine sim/machine/trials $(MANAGER_FOLDERS) sim/prices sim/replay allocators/real sim/runs sim/sweep
TAPE_FOLDERS = support traces/importers oracle sim/tape
FOLDERS = traces traces/recording $(TAPE_FOLDERS) $(SIMULATOR_FOLDERS) sim/confirm sim/commands
SOURCES = $(wildcard $(FOLDERS:%=%/*.c))
OBJECTS = $(SOURCES:%.c=$(BUILD)/objects/%.o)
GENERATED = $(PLAIN_BUILD)/native-4.o $(PLAIN_BUILD)/native-8.o $(BUILD)/fingerprints.c $(BUILD)/prices.c

.DEFAULT_GOAL = all
-include traces/recorder/build.mk allocators/real/build.mk traces/writer/build.mk sim/confirm/build.mk \
    sim/native/pacer/build.mk

all: $(BUILD)/heapsim $(BUILD)/report $(RECORDER_PRODUCTS) $(REAL_PRODUCTS) $(WRITER_PRODUCTS) \
    $(CONFIRM_PRODUCTS)

$(BUILD)/heapsim: $(OBJECTS) $(GENERATED)
	$(CC) -I. $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The managers again, for real memory. Their loops stay loops, and the compiler's helpers are linked
# in with them, so that calibration finds all their work in their own code.
MANAGER_SOURCES = $(wildcard $(MANAGER_FOLDERS:%=%/*.c))
NATIVE_REPLAY = $(wildcard sim/native/*.c) $(addprefix sim/replay/,replay.c ranges.c run.c timing.c)
NATIVE_SOURCES = $(MANAGER_SOURCES) $(NATIVE_REPLAY)
define native_copy
NATIVE_OBJECTS += $(NATIVE_SOURCES:%.c=$(BUILD)/native-$1/%.o)
$(BUILD)/native-$1/%.o: %.c Makefile
	@mkdir -p $$(@D)
	$(CC) $$(PROJECT_FLAGS) $$(CFLAGS) -DNATIVE_POINTER_BYTES=$1 -fno-builtin -MMD -MP -c -o $$@ $$<
$(BUILD)/native-$1/priced.o: sim/native/priced.ld $(MANAGER_SOURCES:%.c=$(BUILD)/native-$1/%.o)
	$(LD) -r -o $$@ -T $$^ $$$$($(CC) -print-libgcc-file-name)
$(BUILD)/native-$1.o: $(BUILD)/native-$1/priced.o $(NATIVE_REPLAY:%.c=$(BUILD)/native-$1/%.o)
	$(LD) -r -o $$@ $$^
	objcopy --keep-global-symbol=replay_natively_$1 $$@
endef
$(foreach bytes,4 8,$(eval $(call native_copy,$(bytes))))

# Without this, an old compiler or a missing library would be a page of errors.
$(OBJECTS) $(NATIVE_OBJECTS): | libraries
libraries:
	@printf '#if __GNUC__ < 16 && __clang_major__ < 22\n#error\n#endif\n' | $(CC) -E - >/dev/null 2>&1 || \
	    { echo "heapsim needs GCC 16 or later, and '$(CC)' is not that; name it with CC=" >&2; exit 1; }
	@pkg-config --exists $(LIBRARIES) valgrind || { echo "heapsim needs these Debian packages," \
	    "which 'make packages' installs: $(BUILD_PACKAGES)" >&2; exit 1; }

$(BUILD)/report:
	@mkdir -p $(@D)
	ln -sfnr scripts/report $@

TAPE_CODE = $(sort $(wildcard $(addsuffix /*.[ch],$(TAPE_FOLDERS))) \
    $(addprefix sim/interface/,notice.h shape.h windows.h) $(wildcard traces/*.[ch]))
SIMULATOR_CODE = $(TAPE_CODE) $(sort $(wildcard $(addsuffix /*.*,$(SIMULATOR_FOLDERS))))
fingerprint = printf 'const char $1_fingerprint[] = "%.16s";\n' "$$(cat $2 | sha256sum)"

$(BUILD)/fingerprints.c: $(SIMULATOR_CODE)
	@mkdir -p $(@D)
	@{ $(call fingerprint,tape,$(TAPE_CODE)); $(call fingerprint,simulator,$^); } > $@

# Each line of a manager's file that is not a comment is a name and its value.
$(BUILD)/prices.c: $(wildcard sim/prices sim/prices/*.txt)
	@mkdir -p $(@D)
	@awk 'BEGIN { print "#include \"sim/runs/prices.h\"\nconst struct price calibrated_prices[] = {" } \
	    FNR == 1 { manager = FILENAME; gsub(/^.*\/|\.txt$$/, "", manager) } \
	    /^[A-Za-z]/ { printf "{\"%s\", \"%s\", %s},\n", manager, $$1, $$2 } \
	    END { print "{0}};" }' $(filter %.txt,$^) /dev/null > $@

TEST_PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*_test.c))

$(BUILD)/tests/%: tests/%.c $(filter-out $(BUILD)/objects/sim/commands/%,$(OBJECTS)) $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

test-programs: all $(TEST_PROGRAMS)

clean:
	rm -rf $(BUILD)

include scripts/tasks.mk scripts/install.mk

.PHONY: all libraries test-programs clean
.DELETE_ON_ERROR:
-include $(OBJECTS:.o=.d) $(NATIVE_OBJECTS:.o=.d)

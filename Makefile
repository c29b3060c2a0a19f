VERSION = 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

LIBRARIES = glib-2.0 jansson libzstd zlib libxxhash
PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -DHEAPSIM_VERSION='"$(VERSION)"' -I. -pthread \
    -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LDLIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -pthread

FOLDERS = support traces oracle tape machine allocators collectors sim sweep commands
SOURCES = $(wildcard $(FOLDERS:%=%/*.c))
OBJECTS = $(SOURCES:%.c=$(BUILD)/objects/%.o)

.DEFAULT_GOAL = all
-include traces/recorder/build.mk

all: $(BUILD)/heapsim $(BUILD)/report $(RECORDER_PRODUCTS)

$(BUILD)/heapsim: $(OBJECTS) $(BUILD)/fingerprints.c
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/report:
	@mkdir -p $(@D)
	ln -sfnr scripts/report $@

TAPE_CODE = $(sort $(wildcard $(addsuffix /*.[ch],support oracle tape)) \
    $(filter-out traces/record%,$(wildcard traces/*.[ch])))
SIMULATOR_CODE = $(TAPE_CODE) $(sort $(wildcard $(addsuffix /*.*,machine allocators collectors sim sweep)))
fingerprint = printf 'const char $1_fingerprint[] = "%.16s";\n' "$$(cat $2 | sha256sum)"

$(BUILD)/fingerprints.c: $(SIMULATOR_CODE)
	@mkdir -p $(@D)
	@{ $(call fingerprint,tape,$(TAPE_CODE)); $(call fingerprint,simulator,$^); } > $@

clean:
	rm -rf $(BUILD)

.PHONY: all clean
-include $(OBJECTS:.o=.d)

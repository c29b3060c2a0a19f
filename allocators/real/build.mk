# The two programs that run a real library: the caller, which has it preloaded, and the watcher, a
# Valgrind tool that shares the recorder's rewriter. Neither needs any of the libraries to build.

REAL = $(BUILD)/real
REAL_PRODUCTS = $(REAL)/caller $(REAL)/watcher
REAL_CALLER_SOURCES = $(wildcard allocators/real/caller/*.c)
REAL_WATCHER_SOURCES = $(wildcard allocators/real/watcher/*.c)
REAL_PROGRAM_SOURCES = $(REAL_CALLER_SOURCES) $(REAL_WATCHER_SOURCES)
REAL_CALLER_FLAGS = -std=c23 -D_GNU_SOURCE $(RECORDER_FLAGS) -pthread -fno-builtin

# CFLAGS is not used here: a sanitizer would bring a malloc of its own. The watcher knows the caller
# by its low addresses, and where a position-independent program goes is up to Valgrind.
$(REAL)/caller: $(wildcard allocators/real/caller/*.[ch]) allocators/real/protocol.h allocators/real/build.mk
	@mkdir -p $(@D)
	$(CC) $(REAL_CALLER_FLAGS) -O2 -g -fPIE -no-pie -o $@ $(REAL_CALLER_SOURCES)

$(REAL)/watcher: RECORDER_TOOL_LINK += -Wl,--wrap=vgModuleLocal_read_debuginfo_dwarf3
$(REAL)/watcher: $(patsubst %.c,$(TOOL_OBJECTS)/%.o,$(REAL_WATCHER_SOURCES) \
    traces/recorder/instrument.c traces/recorder/system.c) \
    $(call recorder_objects,core/) $(call recorder_objects,bare/)
	@mkdir -p $(@D)
	$(CC) -s -o $@ $^ $(RECORDER_TOOL_LINK)

$(REAL)/resident_replay: scripts/measure/resident_replay.c
	@mkdir -p $(@D)
	$(CC) -O2 -g -fno-builtin -Wl,-z,now -o $@ $<

$(REAL_CALLER_SOURCES:%=tidy/%): TIDY_FLAGS = $(REAL_CALLER_FLAGS)
$(REAL_WATCHER_SOURCES:%=tidy/%): TIDY_FLAGS = $(RECORDER_TOOL_FLAGS)

-include $(REAL_WATCHER_SOURCES:%.c=$(TOOL_OBJECTS)/%.d)

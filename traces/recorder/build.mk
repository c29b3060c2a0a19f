# The recorder: two Valgrind tools, which are static programs with no libc; the launcher that starts
# one; and an agent that a Java VM loads. The agent needs a JDK's headers, and is left out where there are none.

RECORDER = $(BUILD)/recorder
TOOL_OBJECTS = $(PLAIN_BUILD)/recorder/objects
JDK ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
recorder_objects = $(patsubst %.c,$(TOOL_OBJECTS)/%.o,$(wildcard traces/recorder/$1*.c))

RECORDER_FLAGS := -I. -Wall -Wextra -Wshadow -Wno-missing-field-initializers \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags valgrind 2>/dev/null))
RECORDER_TOOL_SOURCES = $(wildcard $(addprefix traces/recorder/,*.c bare/*.c core/*.c native/*.c java/*.c))
RECORDER_TOOL_FLAGS = -std=gnu23 $(RECORDER_FLAGS) \
    -DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1 \
    -fno-builtin -fno-stack-protector -fno-pie -fno-strict-aliasing
RECORDER_TOOL_LINK = -static -no-pie -nodefaultlibs -nostartfiles -u _start \
    -Wl,-Ttext-segment=$(shell pkg-config --variable=valt_load_address valgrind) \
    $(shell pkg-config --libs valgrind) -lgcc-sup-amd64-linux
RECORDER_PRODUCTS += $(RECORDER)/record-native $(BUILD)/launcher

ifneq ($(wildcard $(JDK)/include/jvmti.h),)
RECORDER_AGENT_SOURCES = $(wildcard traces/recorder/agent/*.c)
RECORDER_AGENT_FLAGS = -std=c23 -D_GNU_SOURCE $(RECORDER_FLAGS) \
    -isystem $(JDK)/include -isystem $(JDK)/include/linux
RECORDER_PRODUCTS += $(addprefix $(RECORDER)/,record-java agent.so vm.flags)
endif

# CFLAGS is not used here: a sanitizer's runtime cannot live in a Valgrind tool.
$(TOOL_OBJECTS)/%.o: %.c traces/recorder/build.mk
	@mkdir -p $(@D)
	$(CC) $(RECORDER_TOOL_FLAGS) -O2 -g -MMD -MP -c -o $@ $<

$(RECORDER)/record-native: RECORDER_TOOL_LINK += -Wl,--wrap=vgModuleLocal_read_debuginfo_dwarf3
$(RECORDER)/record-native: $(call recorder_objects,native/)
$(RECORDER)/record-java: $(call recorder_objects,java/)
$(RECORDER)/record-native $(RECORDER)/record-java: $(call recorder_objects,) $(call recorder_objects,core/)
	@mkdir -p $(@D)
	$(CC) -o $@ $^ $(RECORDER_TOOL_LINK)

LAUNCHER_SOURCES = $(addprefix traces/recording/,launcher/main.c java.c java_command.c programs.c) \
    $(addprefix support/,fail.c files.c interruptions.c)

# It runs in the recorded program's environment, so it takes no sanitizer and few libraries.
$(BUILD)/launcher: $(LAUNCHER_SOURCES) $(wildcard traces/recording/*.h) traces/recorder/channel.h | libraries
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) -O2 -g -o $@ $(LAUNCHER_SOURCES) $$(pkg-config --libs glib-2.0)

$(RECORDER)/agent.so: $(wildcard traces/recorder/agent/*.[ch] traces/recorder/*.h)
	@mkdir -p $(@D)
	$(CC) $(RECORDER_AGENT_FLAGS) -O2 -g -shared -fPIC -fvisibility=hidden -o $@ $(filter %.c,$^)

$(RECORDER)/vm.flags: traces/recorder/agent/vm.flags
	install -D -m 644 $< $@

-include $(RECORDER_TOOL_SOURCES:%.c=$(TOOL_OBJECTS)/%.d)

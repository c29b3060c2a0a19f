# The pacer, a Valgrind tool that shares the recorder's core. Only calibration uses it.

PACER_SOURCE = sim/native/pacer/tool.c

$(BUILD)/pacer: $(patsubst %.c,$(TOOL_OBJECTS)/%.o,$(PACER_SOURCE) \
    traces/recorder/instrument.c traces/recorder/system.c) \
    $(call recorder_objects,core/) $(call recorder_objects,bare/)
	$(CC) -o $@ $^ $(RECORDER_TOOL_LINK)

tidy/$(PACER_SOURCE): TIDY_FLAGS = $(RECORDER_TOOL_FLAGS)

-include $(PACER_SOURCE:%.c=$(TOOL_OBJECTS)/%.d)

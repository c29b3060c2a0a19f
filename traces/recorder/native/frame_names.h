/* The text for one place in a native program's code. */
#ifndef TRACES_RECORDER_NATIVE_FRAME_NAMES_H
#define TRACES_RECORDER_NATIVE_FRAME_NAMES_H

#include "traces/recorder/system.h"

/* Of the file that the code was loaded from, or null. */
const DebugInfo *symbols_at(Addr code);

/* The frames there, as traces/recording/code_names.h spells them. */
const HChar *describe_instruction(Addr instruction);

/* Each takes such a description. Own code is no library's. */
bool has_own_frame(const HChar *frames);
bool is_in_shared_library(const HChar *frames);

#endif

/* The text for one place in a native program's code. */
#ifndef TRACES_RECORDER_NATIVE_FRAME_NAMES_H
#define TRACES_RECORDER_NATIVE_FRAME_NAMES_H

#include "traces/recorder/system.h"

/* Of the file that the code was loaded from, or null. */
const DebugInfo *symbols_at(Addr code);

/* "FUNCTION (FILE:LINE)", or without debugging information "FUNCTION (LIBRARY)". Functions that
 * were inlined there come first, each followed by " < ". */
const HChar *describe_instruction(Addr instruction);

#endif

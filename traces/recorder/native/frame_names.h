/* The text for one place in a native program's code. */
#ifndef TRACES_RECORDER_NATIVE_FRAME_NAMES_H
#define TRACES_RECORDER_NATIVE_FRAME_NAMES_H

#include "traces/recorder/system.h"

/* "FUNCTION (FILE:LINE)", or without debugging information "FUNCTION (LIBRARY)". Functions that
 * were inlined there come first, each followed by " < ". */
const HChar *describe_instruction(Addr instruction);

#endif

/* The names under which malloc libraries offer each function. */
#ifndef TRACES_RECORDER_NATIVE_FUNCTION_NAMES_H
#define TRACES_RECORDER_NATIVE_FUNCTION_NAMES_H

#include "traces/recorder/native/allocator.h"

/* What stands in for the library function of that name, less the library's prefix; or null. */
allocator_function *function_named(const HChar *name);

#endif

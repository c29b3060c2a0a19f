/* Finds the functions of malloc libraries by their symbols, in whatever file defines them. */
#ifndef TRACES_RECORDER_NATIVE_ENTRY_POINTS_H
#define TRACES_RECORDER_NATIVE_ENTRY_POINTS_H

#include "traces/recorder/native/allocator.h"

/* What stands in for the function that starts there, or null. Ask only of code that is about to
 * run. */
allocator_function *function_at(Addr start);

/* Whether the code is in a shared library that is a malloc and nothing else. */
bool is_in_malloc_library(Addr code);

/* The malloc that the program has called: "glibc" unless it has called another. */
const HChar *called_allocator(void);

#endif

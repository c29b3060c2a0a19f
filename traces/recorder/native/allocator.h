/* Serves the program's calls of the C library's malloc family, and records them. */
#ifndef TRACES_RECORDER_NATIVE_ALLOCATOR_H
#define TRACES_RECORDER_NATIVE_ALLOCATOR_H

#include "traces/recorder/instrument.h"

/* If the block starts one of those functions, adds the code that stands in for it. */
void intercept_allocator(struct rewriter *rewriter, Addr start);

#endif

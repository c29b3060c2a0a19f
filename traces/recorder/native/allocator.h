/* Serves the program's calls of its malloc library, and records them. */
#ifndef TRACES_RECORDER_NATIVE_ALLOCATOR_H
#define TRACES_RECORDER_NATIVE_ALLOCATOR_H

#include "traces/recorder/instrument.h"

struct call;

typedef UWord allocator_function(struct call *call);

/* What stands in for the library function of that name, less the library's prefix; or null. */
allocator_function *function_named(const HChar *name);

/* If the block starts one of those functions, adds the code that stands in for it. */
void intercept_allocator(struct rewriter *rewriter, Addr start);

void emit_allocator_notes(void);

#endif

/* Serves the program's calls of its malloc library, and records them. */
#ifndef TRACES_RECORDER_NATIVE_ALLOCATOR_H
#define TRACES_RECORDER_NATIVE_ALLOCATOR_H

#include "traces/recorder/instrument.h"

struct call;

typedef UWord allocator_function(struct call *call);

/* Each stands in for the library functions that work like the one that it is named after. */
allocator_function serve_malloc_aligned, serve_malloc, serve_free, serve_usable_size,
    serve_good_size, serve_zalloc, serve_mallocn, serve_calloc, serve_memalign,
    serve_posix_memalign, serve_zalloc_aligned, serve_calloc_aligned, serve_valloc, serve_pvalloc,
    serve_mallocx, serve_realloc, serve_reallocarray, serve_realloc_aligned, serve_rallocx;

/* Each notes a call, and leaves it to the library. */
allocator_function observe_trim, observe_mallopt, observe_unreplayed, observe_exit;

/* If the block starts one of those functions, adds the code that stands in for it. */
void intercept_allocator(struct rewriter *rewriter, Addr start);

void emit_allocator_notes(void);

#endif

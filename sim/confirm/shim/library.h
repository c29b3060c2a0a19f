/* The malloc library under the shim. */
#ifndef SIM_CONFIRM_SHIM_LIBRARY_H
#define SIM_CONFIRM_SHIM_LIBRARY_H

#include "sim/confirm/protocol.h"

/* One of the program's allocations, whichever function it called. */
struct request {
    enum cue_kind kind; /* CUE_MALLOC, CUE_CALLOC or CUE_REALLOC */
    size_t bytes;
    size_t alignment; /* 0 for malloc's own */
    void *old;
    const void *caller;
};

void *library_allocate(const struct request *request);
void library_free(void *block);
size_t library_usable_size(void *block);

bool is_in_library(const void *code);

#endif

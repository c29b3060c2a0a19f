/* The call stacks of a native program, as sites. */
#ifndef TRACES_RECORDER_NATIVE_SITES_H
#define TRACES_RECORDER_NATIVE_SITES_H

#include "traces/recorder/system.h"

/* The site of the call that the running thread, with this stack pointer, has just made. */
uint32_t calling_site(Addr stack_pointer);

/* The running thread's call stack. The result lasts until the next call. */
const HChar *describe_callers(void);

/* Whether the code is in C++'s operator new or delete, which are the allocator's. */
bool is_allocation_operator(Addr instruction);

#endif

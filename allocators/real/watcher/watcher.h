/* The Valgrind tool that logs a real library's instructions, accesses and pages.
 *
 * This program links Valgrind's core, which is under the GNU GPL, version 2 or later. */
#ifndef ALLOCATORS_REAL_WATCHER_WATCHER_H
#define ALLOCATORS_REAL_WATCHER_WATCHER_H

#include "allocators/real/protocol.h"
#include "traces/recorder/runtime.h"

#include <libvex_guest_amd64.h>

/* Valgrind loads the caller below this, and the dynamic loader and all else from here up. */
#define CALLER_LIMIT (UINT64_C(64) << 20)

struct watch {
    ThreadId running, watched;
    struct range stack;  /* of the running thread, without the thread-local data above it */
    struct range loader; /* code whose accesses are left out, until the process has started up */
    ULong instructions;  /* not yet in a note */
};

extern struct watch watch;

void log_open(UInt grain);

/* Accesses are logged only below the highest end that this has been told of. */
void log_mapping(Addr end);

/* A note from the caller, which carries the instructions so far. */
void log_caller_note(enum note_kind kind, const UWord *operands);

/* A note of what the kernel did, after the accesses so far. */
void log_kernel_note(enum note_kind kind, const UWord *operands);

void kernel_start(void);
void kernel_set_clock(const uint64_t *nanoseconds);

/* Runs just before a system call. Returns 1 if it has answered in the kernel's place. */
ULong kernel_intercept(VexGuestAMD64State *registers);
void kernel_returned(ThreadId thread, UInt call, UWord *arguments, UInt count, SysRes result);

#endif

/* The Valgrind tool that logs a real library's instructions, accesses and pages.
 *
 * This program links Valgrind's core, which is under the GNU GPL, version 2 or later. */
#ifndef ALLOCATORS_REAL_WATCHER_WATCHER_H
#define ALLOCATORS_REAL_WATCHER_WATCHER_H

#include "allocators/real/protocol.h"
#include "traces/recorder/runtime.h"

#include <libvex_guest_amd64.h>

/* The caller is linked below this, and Valgrind loads the dynamic loader and all else from here up.
 */
#define CALLER_LIMIT (UINT64_C(64) << 20)

struct watch {
    ThreadId running, watched;
    struct range stack;  /* of the running thread, without the thread-local data above it */
    struct range loader; /* code whose accesses are left out, until the process has started up */
    ULong instructions;  /* not yet in a note */
};

extern struct watch watch;

/* Ends the run. The message goes on from the library's name. */
__attribute__((noreturn)) void refuse_library(const HChar *format, ...);

void log_open(UInt grain);

/* Accesses are logged only below the highest end that this has been told of. */
void log_mapping(Addr end);

/* A note from the caller, which carries the instructions so far. */
void log_caller_note(enum note_kind kind, const UWord *operands);

/* A note of what the kernel did, after the accesses so far. */
void log_kernel_note(enum note_kind kind, const UWord *operands);

/* A note from within the draining of the log, or just after it. */
void log_code_pages(UWord pages);

void files_start(void);

/* Notes a use of an address, and returns whether a file is mapped there. */
bool files_use(Addr address);

/* Adds a variable of the environment to those that the library has to read. */
void variables_expect(const HChar *name);

/* Notes a load by the library, from beyond the memory that it has mapped. */
void variables_see_load(Addr address, Addr instruction);

/* Refuses the library if it has left a variable unread. */
void variables_finish(void);

void kernel_start(UInt processor_count);
void kernel_set_clock(const uint64_t *nanoseconds);

/* Runs just before a system call. Returns 1 if it has answered in the kernel's place. */
ULong kernel_intercept(VexGuestAMD64State *registers);
void kernel_returned(ThreadId thread, UInt call, UWord *arguments, UInt count, SysRes result);

#endif

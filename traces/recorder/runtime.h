/* What differs between native programs and the Java VM. native/ and java/ each define all of this,
 * and each is linked with the files of this folder into a Valgrind tool of its own. */
#ifndef TRACES_RECORDER_RUNTIME_H
#define TRACES_RECORDER_RUNTIME_H

#include "traces/recorder/channel.h"
#include "traces/recorder/instrument.h"

struct range {
    Addr start;
    SizeT bytes;
};

ALWAYS_INLINE bool in_range(struct range range, Addr address)
{
    return address - range.start < range.bytes;
}

/* Code runs uninstrumented while this is empty. */
extern struct range program_heap;

ALWAYS_INLINE bool in_heap(Addr address)
{
    return in_range(program_heap, address);
}

/* Tells Valgrind what the runtime needs, before the options are read. */
void runtime_configure(void);
void runtime_start(void);

/* Whether the process can enter this phase now. It is asked again whenever a thread stops. */
bool runtime_is_ready(enum window_phase phase);

/* Puts the process as it is now into the trace, as the state that measurement starts from. */
void runtime_open_window(void);

/* Called in a new child, whose trace so far is its parent's. */
void runtime_fork(void);

/* Emits the last events. If there can be no trace, it tells heapsim why and returns false. */
bool runtime_finish(void);

/* Undoes runtime_finish, after an exec that failed. */
void runtime_resume(void);

/* Runs in the guest's code just before a system call, whose arguments it may change. */
void runtime_adjust_call(VexGuestAMD64State *registers);

void runtime_before_call(ThreadId thread, UInt call);
void runtime_after_call(UInt call, const UWord *arguments, SysRes result);

/* Called before a thread runs or its system call is reported. Says whether it is a mutator. */
bool runtime_enter_thread(ThreadId thread);
void runtime_exit_thread(ThreadId thread);

/* Hooks of the rewriter. Each may add code; runtime_wants_store returns a condition. */
void runtime_enter_block(struct rewriter *rewriter, Addr start);
IRExpr *runtime_wants_store(struct rewriter *rewriter, IRExpr *address, UInt bytes);
void runtime_watch_loaded_word(struct rewriter *rewriter, IRExpr *value);
void runtime_watch_swap(struct rewriter *rewriter, const IRCAS *swap, IRExpr *swapped);

/* Turns records into events. Returns how many of them were accesses to objects. */
SizeT runtime_translate(const struct access *access, const struct access *end);

/* Accesses that are not in the log, such as the kernel's. */
void runtime_read(Addr address, SizeT bytes);
void runtime_write(Addr address, SizeT bytes);

#endif

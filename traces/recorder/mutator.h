/* Which thread is running, and how much the program has done. */
#ifndef TRACES_RECORDER_MUTATOR_H
#define TRACES_RECORDER_MUTATOR_H

#include "traces/event.h"
#include "traces/recorder/runtime.h"

struct mutator {
    ThreadId thread;
    bool counts;               /* false for a runtime's own threads, such as compilers */
    struct range stack;        /* of that thread, without the thread-local data above it */
    Long instructions;         /* not yet in the trace; a runtime takes off the manager's */
    Long accesses;             /* to any memory */
    ULong accesses_traced;     /* those of them that became events */
    struct kernel_work kernel; /* not yet in the trace */
};

extern struct mutator mutator;

void start_thread(ThreadId thread);
void exit_thread(ThreadId thread);
void enter_thread(ThreadId thread);

/* For a forked child, in which no other thread goes on. */
void forget_other_threads(ThreadId survivor);

/* Empty if the thread has ended, or runs on a stack from malloc. */
struct range stack_of(ThreadId thread);

/* Brings the trace and the counts up to the present. */
void catch_up(void);

/* Brings the counts up to a reading of the log's counter. */
void count_progress(uint64_t progress);

/* Emits the instructions counted so far. */
void emit_work(void);

/* Likewise, and what the kernel has done. */
void emit_all_work(void);

/* Emits `begin` or `fork`, after all that came before it. */
void emit_beginning(enum event_kind kind);

bool in_any_stack(Addr address);

/* The sum of each thread's greatest depth, as sampled whenever the log is drained. */
SizeT peak_stack_bytes(void);

#endif

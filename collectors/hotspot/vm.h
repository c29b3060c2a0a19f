/* What the models of HotSpot's collectors share: some flags, their workers, and how a heap with its
 * own sizing fits the searches for a minimum. */
#ifndef COLLECTORS_HOTSPOT_VM_H
#define COLLECTORS_HOTSPOT_VM_H

#include "collectors/workers.h"

#define MOST_FLAG_BYTES (UINT64_C(1) << 40)

#define XMS_OPTION(X) X(0, "xms", .most = MOST_FLAG_BYTES, .is_size = true)

enum { USUAL_NEW_RATIO = 2 };

/* -Xmn and NewRatio, for a heap of two fixed generations. */
#define YOUNG_SIZE_OPTIONS(X)                                                                      \
    X(0, "nursery", .most = MOST_FLAG_BYTES, .is_size = true)                                      \
    X(USUAL_NEW_RATIO, "new-ratio", .least = 1, .most = 1000)

/* -Xms and ParallelGCThreads, and the seed of random turns. */
#define VM_OPTIONS(X)                                                                              \
    XMS_OPTION(X)                                                                                  \
    X(0, "threads", .most = MOST_WORKERS)                                                          \
    X(0, "seed", .most = UINT32_MAX)                                                               \
    SOFT_OPTION(X, KEEP_SOFT)

/* Returns null, or why the options that every collector takes cannot work. */
const char *vm_conflict(struct choices choices);

/* ParallelGCThreads: as chosen, or else by the machine's cores. */
unsigned most_workers(const struct collector *collector, struct choices choices);

struct crew make_crew(struct collector *collector, struct choices choices, bool is_concurrent);

/* Sets the size of a crew that works in pauses. Unless their number was chosen, a small heap keeps
 * some threads idle. */
void size_crew(struct crew *crew, struct choices choices, uint64_t heap_bytes);

/* Charges the VM's work on its own roots and tables, and wakes the crew for the tasks that the real
 * pause has beyond the model's. */
void do_vm_work(struct crew *crew, bool is_full, unsigned tasks);

/* -Xmx */
static inline uint64_t greatest_heap(const struct collector *collector)
{
    return collector->sizing.most_pages * PAGE_BYTES;
}

/* -Xms */
uint64_t initial_heap(const struct collector *collector, struct choices choices);

/* Ends the run, unless it is a trial that may raise its greatest heap. */
void raise_greatest_heap(struct collector *collector);

/* The clocks, which stand at 0 until `begin`. */
struct clocks clocks_now(struct collector *collector);

/* Whether the VM had run the program before the trace's `begin`, and so had learnt its ways. */
static inline bool has_warmed_up(const struct collector *collector)
{
    return collector->manager.arena->machine.is_warm;
}

#endif

/* Marks that tell calibration which instructions of a native run a manager pays for.
 *
 * It pays for every function that is compiled as a manager's, with all that is inlined there. The
 * marks below make the exceptions. Each but the first takes the place of INLINE, at the start of a
 * line, where scripts/measure/attribution.py looks for it. */
#ifndef SIM_INTERFACE_MARKS_H
#define SIM_INTERFACE_MARKS_H

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))

/* A function in a manager's file that stands for the program, such as a loop over its writes. */
#define REPLAY_LOOP __attribute__((section(".text.replay")))

/* Paid for even where it is inlined in a replay loop: a barrier, for one. */
#define PRICED INLINE

/* Never paid for, nor is anything inlined in it: work that a real program does without. */
#define BOOKKEEPING INLINE

/* The program's own access, whose misses validation counts apart from the replay's. */
#define PROGRAM_ACCESS INLINE

#endif

/* Replays on real memory. The managers and the replay loop are compiled again for each pointer size
 * with no machine under them, and linked in with only these names showing. */
#ifndef SIM_NATIVE_NATIVE_H
#define SIM_NATIVE_NATIVE_H

#include "sim/replay/replay.h"

/* The result has only `fits`, `clock` and `seconds`. With `idle`, there is no manager and all
 * objects lie in one page, so what is timed is the replay loop itself. */
typedef struct run_result native_replay(const struct tape *tape, const struct run_options *options,
                                        bool idle);

native_replay replay_natively_4, replay_natively_8;

static inline struct run_result replay_natively(const struct tape *tape,
                                                const struct run_options *options, bool idle)
{
    return (tape->summary->totals.pointer_bytes == 4 ? replay_natively_4
                                                     : replay_natively_8)(tape, options, idle);
}

#endif

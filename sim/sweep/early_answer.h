/* The malloc is what a native program's user can change today. So a study runs the real ones first,
 * with the program's own frees, and prints their figures while the rest goes on. */
#ifndef SIM_SWEEP_EARLY_ANSWER_H
#define SIM_SWEEP_EARLY_ANSWER_H

#include "sim/sweep/sweep.h"

static inline bool is_early(const struct sweep *sweep, const struct sweep_point *point)
{
    return sweep->is_study && is_real(point->options.type) &&
           run_oracle(&point->options) == ORACLE_PROGRAM;
}

/* All early points are done. */
void print_early_answer(const struct sweep *sweep);

#endif

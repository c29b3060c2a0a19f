/* `--check`: keeps its own account of the objects that the oracle says are alive, and ends the
 * program if the manager's heap departs from it. It charges nothing, so results do not change. */
#ifndef SIM_REPLAY_CHECKER_H
#define SIM_REPLAY_CHECKER_H

#include "sim/interface/manager.h"

struct checker;

struct checker *checker_start(struct manager *manager, const struct manager_type *type,
                              size_t slots);

/* If the run got to its end, checks all that is still alive. */
void checker_finish(struct checker *checker, bool completed);

void check_birth(struct checker *checker, uint32_t slot, uint32_t shape);
void check_write(struct checker *checker, uint32_t slot, uint64_t offset, uint32_t target);
void check_collection(struct checker *checker, bool full, uint64_t live_objects);

/* For a manager that counts references, after check_collection. */
void check_counts(struct checker *checker, const uint32_t *roots, size_t root_count,
                  uint64_t live_objects);

/* Before and after a realloc whose new object has the old one's pointers with no writes. */
void check_bequest(struct checker *checker, uint32_t slot);
void check_inheritance(struct checker *checker, uint32_t slot);

/* The two halves of a death: the object was intact, and its memory may be used again. */
void check_contents(struct checker *checker, uint32_t slot);
void check_vacated(struct checker *checker, uint32_t slot);

static inline void check_death(struct checker *checker, uint32_t slot)
{
    check_contents(checker, slot);
    check_vacated(checker, slot);
}

#endif

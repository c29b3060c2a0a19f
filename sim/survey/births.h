/* Goes through a tape's allocations, and the deaths between them. */
#ifndef SIM_SURVEY_BIRTHS_H
#define SIM_SURVEY_BIRTHS_H

#include "sim/tape/reader.h"

struct births {
    struct tape_reader reader;
    const union step *step; /* the next to be looked at */
    const uint32_t *site;
    const uint32_t *deaths[ORACLE_PROGRAM];
};

struct birth {
    uint32_t slot; /* 0 after the last allocation */
    uint32_t site;
    uint64_t bytes;
    struct reallocation old; /* all zeroes unless it is a realloc */
};

struct births births_open(const struct tape *tape);
void births_close(struct births *births);
struct birth next_birth(struct births *births);

/* The slot of one more object that dies under `live` or `reach` just before the birth last found,
 * or at the end; then 0. Whoever asks must go on to the 0, at every birth. */
static inline uint32_t next_death(struct births *births, enum oracle oracle)
{
    return *births->deaths[oracle]++;
}

#endif

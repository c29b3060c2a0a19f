/* What a tape says of its trace, as JSON. */
#ifndef SIM_TAPE_DESCRIBE_H
#define SIM_TAPE_DESCRIBE_H

#include "sim/tape/tape.h"
#include "support/json.h"

json_t *describe_trace(const struct tape *tape);

/* The reasons for those figures that are withheld, of the ones with a bit in `figures`. */
json_t *describe_withheld(const struct tape *tape, unsigned figures);

/* For a Java trace, adds the least -Xmx that follows from the manager's minimum heap, or null. */
void put_least_xmx(json_t *run, const struct tape *tape, const char *manager,
                   uint64_t minimum_heap);

/* Peak, average and drag under each oracle, and what the program leaks. */
json_t *describe_placements(const struct tape *tape);

/* Bytes held under each oracle against bytes allocated, as parallel lists. */
json_t *describe_held_bytes(const struct tape *tape);

#endif

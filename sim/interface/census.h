/* What a manager's memory holds at one moment, in bytes. Whatever else is in the footprint is its
 * metadata. */
#ifndef SIM_INTERFACE_CENSUS_H
#define SIM_INTERFACE_CENSUS_H

#include <stdint.h>

struct census {
    int64_t storage;        /* given to the objects in the heap, dead or alive, headers and all */
    uint64_t header_bytes;  /* what the manager adds to each object */
    int64_t block_internal; /* no object can use it while its block, or line, is in use */
    int64_t external;       /* free, but among objects */
    int64_t untouched;      /* of the above, on pages that are not in the footprint */
    int64_t reserve;        /* in the footprint, and free for any use */
};

/* Adds `bytes` of blocks, of which objects have `taken` some and `tails` are no use to any. The
 * `untouched` bytes are counted against the free room first, and then against the objects. */
static inline void census_add_blocks(struct census *census, int64_t bytes, int64_t taken,
                                     int64_t tails, int64_t untouched)
{
    int64_t external = bytes - taken - tails - untouched;
    census->storage += taken;
    census->block_internal += tails;
    census->external += external > 0 ? external : 0;
    census->untouched += external > 0 ? 0 : -external;
}

#endif

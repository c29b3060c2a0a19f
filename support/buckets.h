/* Numbered buckets of numbers, filled in any order and then read one at a time. All but the last
 * megabyte waits in a scratch file. It pays to put many numbers in one bucket before turning to
 * another. */
#ifndef SUPPORT_BUCKETS_H
#define SUPPORT_BUCKETS_H

#include "support/files.h"
#include "support/memory.h"

/* What was put in one bucket at a stretch. It starts with the place of the bucket's chunk before.
 */
struct chunk_place {
    uint64_t position, bytes;
};

struct bucket_chunks {
    struct chunk_place last;
    uint64_t bytes; /* of all its numbers */
};

/* Starts as all zeroes. */
struct buckets {
    ARRAY(struct bucket_chunks) buckets;
    ARRAY(uint8_t) recent; /* what follows the file's bytes */
    uint64_t spilled_bytes;
    struct output file;
    size_t open;        /* one more than the bucket that is being filled, or 0 */
    size_t chunk_start; /* in `recent` */
    ARRAY(uint8_t) read;
    const uint8_t *next, *end; /* in the bucket last read */
};

enum { MOST_RECENT_BYTES = 1 << 20, MOST_NUMBER_BYTES = 10 };

void buckets_turn_to(struct buckets *buckets, size_t bucket);

/* Later numbers go to this bucket. */
static inline void buckets_choose(struct buckets *buckets, size_t bucket)
{
    if (buckets->open != bucket + 1 || buckets->recent.count > MOST_RECENT_BYTES)
        buckets_turn_to(buckets, bucket);
}

/* A small number takes little room: seven bits go in each byte. */
static inline void buckets_put(struct buckets *buckets, uint64_t number)
{
    array_reserve(buckets->recent, buckets->recent.count + MOST_NUMBER_BYTES);
    uint8_t *at = buckets->recent.items + buckets->recent.count;
    for (; number >= 128; number >>= 7)
        *at++ = number | 128;
    *at++ = number;
    buckets->recent.count = at - buckets->recent.items;
}

/* Has buckets_take go through this bucket's numbers, in the order in which they were put. */
void buckets_read(struct buckets *buckets, size_t bucket);

static inline bool buckets_have_more(const struct buckets *buckets)
{
    return buckets->next < buckets->end;
}

static inline uint64_t buckets_take(struct buckets *buckets)
{
    const uint8_t *at = buckets->next;
    uint64_t number = *at & 127;
    for (unsigned shift = 7; *at++ & 128; shift += 7)
        number |= (uint64_t)(*at & 127) << shift;
    buckets->next = at;
    return number;
}

void buckets_free(struct buckets *buckets);

#endif

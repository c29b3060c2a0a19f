#include "support/buckets.h"

#include "support/fail.h"

#include <glib.h>
#include <unistd.h>

static void close_chunk(struct buckets *buckets)
{
    if (!buckets->open)
        return;
    struct bucket_chunks *bucket = &buckets->buckets.items[buckets->open - 1];
    bucket->last = (struct chunk_place){buckets->spilled_bytes + buckets->chunk_start,
                                        buckets->recent.count - buckets->chunk_start};
    bucket->bytes += bucket->last.bytes - sizeof(struct chunk_place);
    buckets->open = 0;
}

static void spill(struct buckets *buckets)
{
    if (!buckets->file.stream)
        buckets->file = output_open_scratch();
    output_write(&buckets->file, buckets->recent.items, buckets->recent.count);
    output_flush(&buckets->file);
    buckets->spilled_bytes += buckets->recent.count;
    buckets->recent.count = 0;
}

void buckets_turn_to(struct buckets *buckets, size_t bucket)
{
    close_chunk(buckets);
    if (buckets->recent.count > MOST_RECENT_BYTES)
        spill(buckets);
    array_reserve(buckets->buckets, bucket + 1);
    buckets->open = bucket + 1;
    buckets->chunk_start = buckets->recent.count;
    buckets->recent.count += sizeof(struct chunk_place);
    array_reserve(buckets->recent, buckets->recent.count);
    memcpy(buckets->recent.items + buckets->chunk_start, &buckets->buckets.items[bucket].last,
           sizeof(struct chunk_place));
}

static void read_chunk(const struct buckets *buckets, struct chunk_place place, uint8_t *to)
{
    if (place.position >= buckets->spilled_bytes)
        memcpy(to, buckets->recent.items + (place.position - buckets->spilled_bytes), place.bytes);
    else if (pread(fileno(buckets->file.stream), to, place.bytes, (off_t)place.position) !=
             (ssize_t)place.bytes)
        fail("cannot read %s back", buckets->file.path);
}

/* The chunks are read from the last, each one's link landing where the one before will go. */
void buckets_read(struct buckets *buckets, size_t bucket)
{
    close_chunk(buckets);
    array_reserve(buckets->buckets, bucket + 1);
    size_t bytes = sizeof(struct chunk_place) + buckets->buckets.items[bucket].bytes;
    array_reserve(buckets->read, bytes);
    uint8_t *start = buckets->read.items + bytes;
    buckets->end = start;
    for (struct chunk_place place = buckets->buckets.items[bucket].last; place.bytes;) {
        uint8_t *chunk = start - place.bytes;
        read_chunk(buckets, place, chunk);
        memcpy(&place, chunk, sizeof place);
        start = chunk + sizeof place;
    }
    buckets->next = start;
}

void buckets_free(struct buckets *buckets)
{
    if (buckets->file.stream)
        output_discard(&buckets->file);
    array_free(buckets->buckets);
    array_free(buckets->recent);
    array_free(buckets->read);
}

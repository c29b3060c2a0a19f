/* A stream prefetcher, as the question of whether it had a line on its way. It follows one stream
 * in each of a few pages. The recorder includes this file, so it may not depend on libc. */
#ifndef SUPPORT_PREFETCHER_H
#define SUPPORT_PREFETCHER_H

#include <stdint.h>

enum { STREAM_BITS = 6, STREAM_PAGE_SHIFT = 12 };

struct prefetch_stream {
    int64_t front; /* the furthest line that the program has asked for */
    int32_t step;  /* that took it there, in lines; 0 if that was not within reach */
    bool is_running;
};

struct prefetcher {
    int64_t reach; /* the longest step of a stream, in lines */
    unsigned line_shift;
    struct prefetch_stream streams[1 << STREAM_BITS];
};

/* By a hash, or two streams at some round distance would push each other out all the way. */
static inline struct prefetch_stream *stream_at(struct prefetcher *prefetcher, int64_t line)
{
    uint64_t page = (uint64_t)line >> (STREAM_PAGE_SHIFT - prefetcher->line_shift);
    uint64_t hash = page * (page + UINT64_C(0x9e3779b97f4a7c15)) * UINT64_C(0xbf58476d1ce4e5b9);
    return &prefetcher->streams[hash >> (64 - STREAM_BITS)];
}

/* For a line that is not within reach of its own page's stream. A stream goes on into the next page
 * only by the step that it took last. */
static inline bool enters_page(struct prefetcher *prefetcher, int64_t line)
{
    const struct prefetch_stream *below = stream_at(prefetcher, line - prefetcher->reach);
    const struct prefetch_stream *stream = below->front + below->step == line
                                               ? below
                                               : stream_at(prefetcher, line + prefetcher->reach);
    bool enters = stream->is_running && stream->front + stream->step == line;
    *stream_at(prefetcher, line) =
        (struct prefetch_stream){line, enters ? stream->step : 0, enters};
    return enters;
}

/* Takes an L1 miss. A stream runs from its second step in one direction. It fetches every line on
 * its way, so a short step back, as to an object's other half, finds one too. */
static inline bool was_prefetched(struct prefetcher *prefetcher, uint64_t address)
{
    int64_t line = (int64_t)(address >> prefetcher->line_shift);
    struct prefetch_stream *stream = stream_at(prefetcher, line);
    int64_t step = line - stream->front;
    if (step < -prefetcher->reach || step > prefetcher->reach)
        return enters_page(prefetcher, line);
    if (!step || (step * stream->step < 0 &&
                  (stream->is_running || step * step < (int64_t)stream->step * stream->step)))
        return stream->is_running;
    *stream = (struct prefetch_stream){line, (int32_t)step, step * stream->step > 0};
    return stream->is_running;
}

#endif

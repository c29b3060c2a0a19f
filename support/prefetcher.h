/* A stream prefetcher, as the question of whether it had a line on its way. It follows one stream
 * in each of a few pages. The recorder includes this file, so it may not depend on libc. */
#ifndef SUPPORT_PREFETCHER_H
#define SUPPORT_PREFETCHER_H

#include <stdbool.h>
#include <stdint.h>

enum { PREFETCH_STREAMS = 32, STREAM_PAGE_SHIFT = 12 };

struct prefetch_stream {
    uint64_t last_line;
    int64_t direction; /* 1, -1, or 0 if its last step was not a short one */
};

struct prefetcher {
    uint64_t reach; /* the longest step of a stream, in lines */
    unsigned line_shift;
    struct prefetch_stream streams[PREFETCH_STREAMS];
};

static inline struct prefetch_stream *stream_at(struct prefetcher *prefetcher, uint64_t line)
{
    return &prefetcher->streams[(line >> (STREAM_PAGE_SHIFT - prefetcher->line_shift)) %
                                PREFETCH_STREAMS];
}

static inline bool is_within_reach(const struct prefetcher *prefetcher,
                                   const struct prefetch_stream *stream, uint64_t line)
{
    return line - stream->last_line + prefetcher->reach <= 2 * prefetcher->reach;
}

/* Takes an L1 miss. Returns whether it is a stream's second short step, or a later one, in one
 * direction. A stream goes on from one page into the next. */
static inline bool was_prefetched(struct prefetcher *prefetcher, uint64_t address)
{
    uint64_t line = address >> prefetcher->line_shift;
    struct prefetch_stream *own = stream_at(prefetcher, line);
    const struct prefetch_stream *stream = own;
    if (!is_within_reach(prefetcher, stream, line))
        stream = stream_at(prefetcher, line - prefetcher->reach);
    if (!is_within_reach(prefetcher, stream, line))
        stream = stream_at(prefetcher, line + prefetcher->reach);
    if (line == stream->last_line)
        return false;
    int64_t step = line > stream->last_line ? 1 : -1;
    int64_t direction = is_within_reach(prefetcher, stream, line) ? step : 0;
    bool continues = direction && direction == stream->direction;
    *own = (struct prefetch_stream){line, direction};
    return continues;
}

#endif

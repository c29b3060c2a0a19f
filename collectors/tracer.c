/* The traces of the collectors that only trace. */
#include "collectors/tracer.h"

INLINE address keep_plainly(struct tracer tracer, address object)
{
    return keep(tracer, object, false).object;
}

INLINE address keep_with_lines(struct tracer tracer, address object)
{
    return keep(tracer, object, true).object;
}

INLINE address watch(struct tracer tracer, struct kept kept)
{
    if (kept.is_first) {
        count_one(tracer.arena, WATCH_SURVIVOR);
        store64(tracer.arena, kept.object, load64(tracer.arena, kept.object) | WATCHED);
    }
    return kept.object;
}

INLINE address keep_and_watch(struct tracer tracer, address object)
{
    return watch(tracer, keep(tracer, object, false));
}

INLINE address keep_with_lines_and_watch(struct tracer tracer, address object)
{
    return watch(tracer, keep(tracer, object, true));
}

#define DEFINE_TRACE(name, visit)                                                                  \
    static OUT_OF_LINE void name(struct collector *collector)                                      \
    {                                                                                              \
        trace_with(collector, visit, visit);                                                       \
    }

DEFINE_TRACE(trace_plainly, keep_plainly)
DEFINE_TRACE(trace_with_lines, keep_with_lines)
DEFINE_TRACE(trace_and_watch, keep_and_watch)
DEFINE_TRACE(trace_with_lines_and_watch, keep_with_lines_and_watch)

void trace(struct collector *collector)
{
    if (collector->plan->parts & LINES)
        (collector->manager.watches_headers ? trace_with_lines_and_watch
                                            : trace_with_lines)(collector);
    else
        (collector->manager.watches_headers ? trace_and_watch : trace_plainly)(collector);
}

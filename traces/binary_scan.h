/* The loop over the events of a binary trace. It is inline so that a pass which names its consumer
 * as a constant gets one loop with no calls. */
#ifndef TRACES_BINARY_SCAN_H
#define TRACES_BINARY_SCAN_H

#include "traces/binary_reader.h"
#include "traces/read.h"
#include "traces/rules.h"

/* Checks a short access or a link and consumes it, or returns false and leaves it to the general
 * path. */
typedef bool access_taker(void *context, const struct event *access);

/* With `rules` null, the trace must have passed them before. `take` may be null. */
static inline __attribute__((always_inline)) void
scan_binary_trace_quickly(struct input *input, struct trace_rules *rules, access_taker *take,
                          event_consumer *consume, void *context)
{
    struct binary_reader reader = binary_reader_open(input);
    uint32_t clock = 0;
    while (binary_reader_next_block(&reader)) {
        const uint64_t *end = reader.end;
        for (const uint64_t *at = reader.words; at < end;) {
            /* The general path passes its event by address. This one stays in registers. */
            struct event access = {0};
            if (decode_short_access(*at, clock, &access) &&
                (take ? take(context, &access) : !rules || is_sound_access(rules, &access))) {
                if (!take)
                    consume(context, &access);
                at++;
                continue;
            }
            if ((uint8_t)*at == FIRST_KIND_OPCODE + EVENT_LINK && (take || !rules)) {
                const uint64_t *next = decode_event(at, clock, &access);
                if (next <= end &&
                    (take ? take(context, &access) : (consume(context, &access), true))) {
                    at = next;
                    continue;
                }
            }
            struct event event = {0};
            at = decode_event(at, clock, &event);
            if (!at || at > end)
                binary_reader_fail(&reader, "holds a malformed event");
            char *broken = rules ? trace_rules_apply(rules, &event) : NULL;
            if (broken)
                binary_reader_fail(&reader, broken);
            consume(context, &event);
            clock += event.kind == EVENT_NEW || event.kind == EVENT_REALLOC;
        }
    }
    binary_reader_close(&reader);
}

static inline __attribute__((always_inline)) void scan_binary_trace(struct input *input,
                                                                    struct trace_rules *rules,
                                                                    event_consumer *consume,
                                                                    void *context)
{
    scan_binary_trace_quickly(input, rules, NULL, consume, context);
}

static inline __attribute__((always_inline)) void
read_binary_trace(struct input *input, event_consumer *consume, void *context)
{
    struct trace_rules rules = trace_rules_start();
    scan_binary_trace(input, &rules, consume, context);
    trace_rules_free(&rules);
}

#endif

#include "sim/tape/calls.h"

/* A trace with `touch` events comes from a recorder that also tells when threads end. In one with
 * neither kind, all that shows a thread's end is that it has no further turn. */
static bool ends_unannounced(const struct call_writer *writer)
{
    const struct history *history = writer->history;
    if (!writer->thread || history->totals.events[EVENT_EXIT] ||
        history->totals.events[EVENT_TOUCH])
        return false;
    uint32_t place = number_map_get(&history->threads, writer->thread);
    return history->last_turns.items[place - 1] == writer->turns;
}

static void switch_thread(struct call_writer *writer, uint64_t thread)
{
    if (ends_unannounced(writer))
        add_call(writer, NOTICE_EXIT, 0);
    writer->turns++;
    writer->thread = thread;
    add_call(writer, NOTICE_THREAD, thread);
}

void add_notice(struct call_writer *writer, const struct event *event)
{
    switch (event->kind) {
    case EVENT_THREAD:
        switch_thread(writer, event->number);
        break;
    case EVENT_WAIT:
        add_call(writer, NOTICE_WAITED, writer->waited_nanoseconds += event->number);
        break;
    case EVENT_EXIT:
        add_call(writer, NOTICE_EXIT, 0);
        break;
    case EVENT_FORK:
        add_call(writer, NOTICE_FORK, 0);
        break;
    case EVENT_TRIM:
        add_call(writer, NOTICE_TRIM, event->number);
        break;
    case EVENT_MALLOPT:
        add_call(writer, NOTICE_MALLOPT, event->offset << 32 | event->bytes);
        break;
    default:
        break;
    }
}

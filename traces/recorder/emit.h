/* The recorder's output: events for the trace, and messages for the user. */
#ifndef TRACES_RECORDER_EMIT_H
#define TRACES_RECORDER_EMIT_H

#include "traces/recorder/channel.h"
#include "traces/recorder/system.h"

struct emitter {
    uint64_t *next;
    uint64_t *end;
    uint32_t clock; /* allocations so far, and so the number of the newest object */
};

extern struct emitter emitter;
extern struct ring *ring;

/* Asks heapsim for a new ring. Once the connection is silent, events then go nowhere. */
void emit_open(void);

/* Sends the events so far. */
void emit_next_block(void);

ALWAYS_INLINE void emit(const struct event *event)
{
    if (UNLIKELY(emitter.next + event_room(event) > emitter.end))
        emit_next_block();
    emitter.next = encode_event(emitter.next, emitter.clock, event);
}

#define EMIT(event_kind, ...) emit(&(struct event){.kind = (event_kind), __VA_ARGS__})

/* Each returns the number of what it declares. Equal sites share a number. */
uint32_t emit_allocation(uint64_t bytes, uint32_t site, uint32_t class_number, uint32_t old_object);
uint32_t emit_site(const HChar *name);
uint32_t emit_class(const struct object_class *class);

const HChar *site_name(uint32_t site);
void emit_note(const HChar *key, ULong value);
void emit_text_note(const HChar *note);

void tell(enum message_kind kind, const HChar *format, ...) PRINTF_CHECK(2, 3);

/* Stops the program, and leaves no trace. */
#define abandon(...) (tell(MESSAGE_FAILED, __VA_ARGS__), VG_(exit)(1))

#endif

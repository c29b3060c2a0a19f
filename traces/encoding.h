/* How events are laid out in a block of the binary format: little-endian 64-bit words, fixed in
 * width so that neither side branches on lengths. zstd removes the slack.
 *
 * The first word is opcode (8 bits), operand (24), object reference (32). An operand that does not
 * fit is all ones there, and follows in a word of its own. The recorder includes this file, so it
 * may not depend on libc. */
#ifndef TRACES_ENCODING_H
#define TRACES_ENCODING_H

#include "traces/event.h"

#define BLOCK_WORDS (1 << 18)
#define MAX_FIXED_WORDS 4 /* the longest event, apart from a declaration's data */

enum {
    SHORT_ACCESS_BYTES = 64, /* opcodes 0-63 load, and 64-127 store, 1 to 64 bytes */
    FIRST_KIND_OPCODE = 128, /* the other opcodes are this plus an event_kind */
    OPERAND_FOLLOWS = 0xffffff,
    YOUNG_AGES = 256,
    MISS_PAGE_BYTES = 4096
};

/* A loop names new objects by the same ages and old ones by the same numbers each time round, so
 * this mix is what repeats, and compresses. */
static inline uint32_t encode_reference(uint32_t object, uint32_t clock)
{
    uint32_t age = clock - object;
    uint32_t reference = age < YOUNG_AGES ? age + 1 : object + YOUNG_AGES;
    return object ? reference : 0;
}

static inline uint32_t decode_reference(uint32_t reference, uint32_t clock)
{
    uint32_t object = reference <= YOUNG_AGES ? clock + 1 - reference : reference - YOUNG_AGES;
    return reference ? object : 0;
}

static inline uint64_t data_words(uint64_t bytes)
{
    return (bytes + 7) / 8;
}

/* The room that a block must have left for encode_event. */
static inline uint64_t event_room(const struct event *event)
{
    return MAX_FIXED_WORDS + (has_data(event->kind) ? data_words(event->bytes) : 0);
}

static inline uint64_t *encode_head(uint64_t *out, uint64_t opcode, uint64_t operand,
                                    uint64_t reference)
{
    if (operand < OPERAND_FOLLOWS) {
        *out++ = opcode | operand << 8 | reference << 32;
    } else {
        *out++ = opcode | (uint64_t)OPERAND_FOLLOWS << 8 | reference << 32;
        *out++ = operand;
    }
    return out;
}

/* Appends an event and returns the new end. `clock` is the number of allocations before it. */
static inline __attribute__((always_inline)) uint64_t *encode_event(uint64_t *out, uint32_t clock,
                                                                    const struct event *event)
{
    uint64_t opcode = FIRST_KIND_OPCODE + event->kind;
    uint64_t object = encode_reference(event->object, clock);
    uint64_t target = encode_reference(event->target, clock);

    switch (event->kind) {
    case EVENT_LOAD:
    case EVENT_STORE:
        if (event->bytes - 1 < SHORT_ACCESS_BYTES)
            return encode_head(out, event->kind * SHORT_ACCESS_BYTES + event->bytes - 1,
                               event->offset, object);
        [[fallthrough]];
    case EVENT_LAYOUT:
    case EVENT_MALLOPT:
    case EVENT_DISCARD:
    case EVENT_TOUCH:
    case EVENT_RELEASE:
        out = encode_head(out, opcode, event->offset, object);
        *out++ = event->bytes;
        return out;
    case EVENT_LINK:
    case EVENT_REFER:
    case EVENT_ROOT:
        out = encode_head(out, opcode, event->kind == EVENT_ROOT ? event->number : event->offset,
                          object);
        *out++ = event->interior | target << 32;
        return out;
    case EVENT_NEW:
    case EVENT_REALLOC:
        out = encode_head(out, opcode, event->bytes, target);
        *out++ = event->site | (uint64_t)event->class_number << 32;
        return out;
    case EVENT_THREAD:
    case EVENT_WORK:
    case EVENT_WAIT:
    case EVENT_TRIM:
        return encode_head(out, opcode, event->number, 0);
    case EVENT_MISS: /* its page takes the place of an object */
        return encode_head(out, opcode, event->offset % MISS_PAGE_BYTES,
                           event->offset / MISS_PAGE_BYTES);
    case EVENT_SITE:
    case EVENT_CLASS:
    case EVENT_NOTE:
    case EVENT_SAMPLE:
    case EVENT_KERNEL:
        out = encode_head(out, opcode, event->bytes, 0);
        out[event->bytes / 8] = 0;
        for (uint64_t index = 0; index < event->bytes; index++)
            ((char *)out)[index] = ((const char *)event->data)[index];
        return out + data_words(event->bytes);
    default:
        return encode_head(out, opcode, event->offset, object);
    }
}

/* Takes the word as a short access. Returns whether it is a whole one, as most words are. */
static inline int decode_short_access(uint64_t head, uint32_t clock, struct event *event)
{
    event->kind = head / SHORT_ACCESS_BYTES & 1;
    event->bytes = head % SHORT_ACCESS_BYTES + 1;
    event->offset = (uint32_t)head >> 8;
    event->object = decode_reference(head >> 32, clock);
    return !(head & FIRST_KIND_OPCODE) && event->offset != OPERAND_FOLLOWS;
}

/* Reads one event and returns where the next starts, or null for an unknown opcode or oversized
 * data. It may read MAX_FIXED_WORDS ahead; the caller checks the result against the block's end.
 * Fields that the kind does not use mean nothing. */
static inline __attribute__((always_inline)) const uint64_t *
decode_event(const uint64_t *in, uint32_t clock, struct event *event)
{
    uint64_t head = *in++;
    uint32_t opcode = head & 0xff;
    decode_short_access(head, clock, event);
    if (event->offset == OPERAND_FOLLOWS)
        event->offset = *in++;
    if (opcode < FIRST_KIND_OPCODE)
        return in;

    uint64_t operand = event->offset;
    event->kind = opcode - FIRST_KIND_OPCODE;
    event->number = operand;
    switch (event->kind) {
    case EVENT_LOAD:
    case EVENT_STORE:
    case EVENT_LAYOUT:
    case EVENT_MALLOPT:
    case EVENT_DISCARD:
    case EVENT_TOUCH:
    case EVENT_RELEASE:
        event->bytes = *in;
        return in + 1;
    case EVENT_LINK:
    case EVENT_REFER:
    case EVENT_ROOT:
        event->interior = (uint32_t)*in;
        event->target = decode_reference(*in >> 32, clock);
        return in + 1;
    case EVENT_NEW:
    case EVENT_REALLOC:
        event->target = event->object;
        event->object = clock + 1;
        event->bytes = operand;
        event->site = (uint32_t)*in;
        event->class_number = *in >> 32;
        return in + 1;
    case EVENT_MISS:
        event->offset += (head >> 32) * MISS_PAGE_BYTES;
        return in;
    case EVENT_SITE:
    case EVENT_CLASS:
    case EVENT_NOTE:
    case EVENT_SAMPLE:
    case EVENT_KERNEL:
        event->bytes = operand;
        event->data = in;
        return operand <= MAX_TEXT_BYTES ? in + data_words(operand) : 0;
    default:
        return event->kind < EVENT_KINDS ? in : 0;
    }
}

#endif

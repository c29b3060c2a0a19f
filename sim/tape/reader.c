#include "sim/tape/reader.h"

struct tape_reader tape_reader_open(const struct tape *tape, unsigned wanted)
{
    return (struct tape_reader){.cursor.tape = tape, .wanted = wanted};
}

void tape_reader_close(struct tape_reader *reader)
{
    frame_cursor_free(&reader->cursor);
    for (enum stream stream = 0; stream < STREAM_COUNT; stream++)
        array_free(reader->streams[stream]);
    array_free(reader->carried);
}

static size_t keep_unfinished(struct tape_hold *to, const struct tape_hold *from, size_t count,
                              uint32_t clock)
{
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        to[kept] = from[index];
        kept += from[index].until > clock;
    }
    return kept;
}

/* Pruning only when the list has doubled keeps the cost for each hold constant. */
static void carry_holds(struct tape_reader *reader)
{
    size_t count = block_hold_count(reader);
    array_reserve(reader->carried, reader->carried.count + count + 1);
    struct tape_hold *carried = reader->carried.items;
    reader->carried.count +=
        keep_unfinished(carried + reader->carried.count, tape_stream(reader, STREAM_HOLDS), count,
                        reader->hold_clock);
    if (reader->carried.count > 2 * reader->carried_after_pruning)
        reader->carried.count = reader->carried_after_pruning =
            keep_unfinished(carried, carried, reader->carried.count, reader->hold_clock);
}

static void restore_hold_clocks(struct tape_reader *reader)
{
    struct tape_hold *holds = (void *)reader->streams[STREAM_HOLDS].items;
    uint32_t clock = reader->hold_clock;
    for (size_t index = 0, count = block_hold_count(reader); index < count; index++) {
        clock += holds[index].from;
        holds[index].from = clock;
        holds[index].until += clock;
    }
    reader->hold_clock = clock;
}

bool tape_reader_next(struct tape_reader *reader)
{
    if (reader->blocks_read == reader->cursor.tape->summary->blocks)
        return false;
    reader->blocks_read++;
    if (reader->wanted >> STREAM_HOLDS & 1)
        carry_holds(reader);
    for (enum stream stream = 0; stream < STREAM_COUNT; stream++) {
        size_t bytes = frame_cursor_next(&reader->cursor);
        if (reader->wanted >> stream & 1) {
            array_reserve(reader->streams[stream],
                          bytes + LOOK_AHEAD * sizeof(struct pointer_write));
            reader->streams[stream].count = bytes;
            frame_cursor_unpack(&reader->cursor, reader->streams[stream].items);
        }
    }
    restore_hold_clocks(reader);
    return true;
}

static uint32_t *select_held(const struct tape_hold *holds, size_t count, uint32_t clock,
                             uint32_t *slots)
{
    for (size_t index = 0; index < count && holds[index].from <= clock; index++) {
        *slots = holds[index].slot;
        slots += holds[index].until > clock;
    }
    return slots;
}

size_t tape_held_slots(const struct tape_reader *reader, uint32_t clock, uint32_t *slots)
{
    uint32_t *end = select_held(reader->carried.items, reader->carried.count, clock, slots);
    end = select_held(tape_stream(reader, STREAM_HOLDS), block_hold_count(reader), clock, end);
    return end - slots;
}

uint64_t tape_reachable_bytes(const struct tape *tape, uint32_t clock)
{
    struct frame_cursor cursor = {.tape = tape};
    uint64_t bytes = 0;
    for (uint64_t frame = 0; clock; frame++) {
        size_t count = frame_cursor_next(&cursor) / sizeof(int64_t);
        if (frame % STREAM_COUNT != STREAM_REACHABLE)
            continue;
        if (count < clock) {
            clock -= count;
            continue;
        }
        int64_t *changes = g_new(int64_t, count);
        frame_cursor_unpack(&cursor, changes);
        while (clock)
            bytes += changes[--clock];
        g_free(changes);
    }
    frame_cursor_free(&cursor);
    return bytes;
}

/* A tape is a trace with everything worked out that all replays share. It lives in a cache and is
 * read only by the build that wrote it, so this format may change freely.
 *
 * The file is blocks of STREAM_COUNT frames, then the frames of the summary, shapes, runs and
 * notes, then the position of the summary's frame. A replay unpacks only the streams it needs. */
#ifndef TAPE_FORMAT_H
#define TAPE_FORMAT_H

#include "oracle/placements.h"
#include "tape/shape.h"

enum stream {
    STREAM_STEPS,  /* union step */
    STREAM_WRITES, /* struct pointer_write */
    STREAM_POINTS, /* point */
    STREAM_HOLDS,  /* struct tape_hold */
    STREAM_FREES,  /* one an oracle: for each allocation, the slots to free first, then 0 */
    STREAM_COUNT = STREAM_FREES + ORACLE_COUNT
};

/* An object is named by a slot, which is used again once no oracle keeps the object, so a replay's
 * tables follow the live heap. Slot 0 is null. A large object also has the slots after its own, one
 * for each window of WINDOW_WORDS, up to MAX_WINDOWS.
 *
 * A point is one touch of one word: slot x WINDOW_WORDS + the word in that window. Loads and stores
 * are alike to the caches. */
typedef uint32_t point;

enum {
    WINDOW_BITS = 32 - SLOT_BITS,
    WINDOW_WORDS = 1 << WINDOW_BITS,
    WINDOW_BYTES = WINDOW_WORDS * WORD_BYTES,
    MAX_WINDOWS = 1 << 17
};

static inline uint32_t window_count(uint64_t bytes)
{
    return bytes <= WINDOW_BYTES ? 1 : MIN(divide_up(bytes, WINDOW_BYTES), MAX_WINDOWS);
}

enum step_kind {
    STEP_NEW,
    STEP_REALLOC, /* then operands: the old slot, and a bit for each oracle that frees it now */
    STEP_RANGE,   /* an access too long or far for points; then operands: offset, bytes */
    STEP_WORK,    /* then operands: instructions, which did not fit `work` */
    STEP_BEGIN,
    STEP_END /* of the block */
};

enum { STEP_POINT_BITS = 18, STEP_WRITE_BITS = 14 };

/* The counts are of what comes between the step before and this one. */
union step {
    struct {
        uint32_t slot;
        uint32_t shape : SHAPE_BITS, kind : 32 - SHAPE_BITS;
        uint32_t points : STEP_POINT_BITS, writes : STEP_WRITE_BITS;
        uint32_t work;
    };
    uint64_t operands[2];
};

struct pointer_write {
    uint64_t slot : SLOT_BITS, offset : 64 - SLOT_BITS;
    uint32_t target;
    uint32_t points : 31;   /* since the write or step before; its own touch is among them */
    uint32_t forgotten : 1; /* a `forget`, which costs nothing */
};

/* On the tape `from` counts from the hold before and `until` from `from`; unpacked, both are
 * clocks. */
struct tape_hold {
    uint32_t slot, from, until;
};

struct tape_summary {
    struct trace_totals totals;
    struct placements placements;
    uint64_t padded_bytes; /* of all objects */
    uint64_t slots, blocks, points;
};

#endif

/* A tape is a trace with everything worked out that all replays share. It lives in a cache and is
 * read only by the build that wrote it, so this format may change freely.
 *
 * The file is blocks of STREAM_COUNT frames, then the frames of the summary, shapes, runs,
 * notes and sites' names, then the position of the summary's frame. A replay unpacks
 * only the streams it needs. */
#ifndef SIM_TAPE_FORMAT_H
#define SIM_TAPE_FORMAT_H

#include "oracle/placements.h"
#include "sim/interface/notice.h"
#include "sim/interface/windows.h"

/* A tape gives exact results on any machine whose cache lines have at least its *grain* of bytes.
 * With a grain of one word, every word of every access is on it. A finer grain serves for a coarser
 * one. */
enum {
    USUAL_GRAIN = 64, /* serves every preset */
    SAMPLED_GRAIN,    /* the same, but a long trace's accesses are sampled; see recent_words.h */
    ANY_GRAIN         /* for a reader that makes no accesses */
};

enum stream {
    STREAM_STEPS,  /* union step */
    STREAM_WRITES, /* struct pointer_write */
    STREAM_PROBES, /* probe */
    STREAM_LOADED, /* by probe: the slot that it loads a pointer to, or 0. Only on a tape with every
                      word. */
    STREAM_REACHABLE, /* int64_t by allocation: the reachable bytes just after it, less those after
                         the one before in its block */
    STREAM_SITES,     /* uint32_t by allocation: its site, or 0 */
    STREAM_HOLDS,     /* struct tape_hold */
    STREAM_CALLS,     /* struct tape_call */
    STREAM_TIMING,    /* what STEP_MISSES, STEP_SAMPLE and STEP_KERNEL point to */
    STREAM_FREES,     /* for `live`, then `reach`: by allocation, the slots to free first, then 0 */
    STREAM_COUNT = STREAM_FREES + ORACLE_PROGRAM
};

static inline enum stream stream_of_frees(enum oracle oracle)
{
    return oracle == ORACLE_PROGRAM ? STREAM_CALLS : STREAM_FREES + oracle;
}

enum step_kind {
    STEP_NEW,
    STEP_REALLOC, /* then a reallocation */
    STEP_RANGE,   /* an access too long or far for probes; then operands: offset, bytes */
    STEP_READ,    /* likewise, a load of bytes that may never have been written */
    STEP_DISCARD, /* likewise; its `shape` has a bit for each oracle that still keeps the object */
    STEP_TOUCH,   /* likewise, outside the heap */
    STEP_RELEASE, /* likewise */
    STEP_MISSES,  /* likewise, in STREAM_TIMING: the uint32_t numbers of lines outside the heap */
    STEP_SAMPLE,  /* likewise: a struct core_sample */
    STEP_KERNEL,  /* likewise: a struct kernel_work */
    STEP_REFER,   /* then a tape_referral; the step's slot is the reference's */
    STEP_WORK,    /* then operands: instructions, which did not fit `work` */
    STEP_BEGIN,
    STEP_END /* of the block */
};

enum { STEP_PROBE_BITS = 18, STEP_WRITE_BITS = 14 };

/* Of a realloc's old object. */
struct reallocation {
    uint32_t slot;
    uint32_t shape : SHAPE_BITS;
    uint32_t dies_under : ORACLE_COUNT; /* a bit for each oracle that frees it now */
    uint32_t hands_over : 1; /* the new object has its pointers, and no writes follow for them */
    uint64_t bytes;
};

/* The rest of a struct referral. */
struct tape_referral {
    uint32_t until, referent, referent_until;
    uint16_t strength, is_awaited;
};

/* The counts are of what comes between the step before and this one. */
union step {
    struct {
        uint32_t slot;
        uint32_t shape : 24, kind : 8;
        uint32_t probes : STEP_PROBE_BITS, writes : STEP_WRITE_BITS;
        uint32_t work;
    };
    uint64_t operands[2];
    struct reallocation reallocation;
    struct tape_referral referral;
};

static inline const union step *step_after(const union step *step)
{
    return step + 1 + (step->kind >= STEP_REALLOC && step->kind <= STEP_WORK);
}

/* On the tape `from` counts from the hold before and `until` from `from`; unpacked, both are
 * clocks. */
struct tape_hold {
    uint32_t slot, from, until;
};

/* A call's kind is an enum notice, or this, with a slot for its value. */
enum { PROGRAM_FREE = NOTICE_KINDS };

/* More steps than any block has, which marks the end of its calls. */
enum { NO_MORE_CALLS = UINT16_MAX };

/* One of the program's own frees, or a notice. They are not steps, so that the replays that ignore
 * them pay nothing. Each lies among the probes and writes that lead up to some step. */
struct tape_call {
    uint16_t steps; /* from the step of the call before, or the block's start, to this one's */
    uint16_t kind;
    uint32_t probes : STEP_PROBE_BITS, writes : STEP_WRITE_BITS; /* of that step's, before it */
    uint64_t value;
};

struct tape_summary {
    struct trace_totals totals;
    struct placements placements;
    uint64_t padded_bytes;    /* of all objects */
    uint64_t alignment_bytes; /* the most of them that is there for alignment */
    uint64_t slots, blocks, probes;
    bool is_sampled;
    bool writes_at_birth; /* the trace shows no accesses, so each object counts as written */
};

#endif

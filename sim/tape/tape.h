/* Opens the tape of a trace, making it first if the cache does not have it. */
#ifndef SIM_TAPE_TAPE_H
#define SIM_TAPE_TAPE_H

#include "sim/tape/format.h"
#include "support/frames.h"
#include "traces/open.h"

/* Read-only once open, so threads may share it. */
struct tape {
    char *name; /* the trace's path */
    char checksum[CHECKSUM_LETTERS + 1];
    struct trace_file *trace; /* kept open, since a pipe cannot be read again */
    char *cache_path;         /* null if the tape is not kept */
    int descriptor;
    unsigned grain;
    struct tape_summary *summary;
    struct shape *shapes;
    struct pointer_run *runs;
    char *notes;                  /* a line each */
    uint64_t site_names_position; /* in the file; they are read only on request */
};

/* From now on, a tape that is slow to make has its progress told on stderr. */
void tell_progress_of_tapes(void);

struct tape *tape_open(const char *trace_path, unsigned grain);
void tape_close(struct tape *tape);

/* Returns each site's name, by its number, and then null. The caller frees them. */
char **tape_site_names(const struct tape *tape);

static inline bool tape_has_frees(const struct tape *tape)
{
    return tape->summary->totals.has_frees;
}

static inline uint64_t tape_peak(const struct tape *tape, enum oracle oracle)
{
    return tape->summary->placements.by_oracle[oracle].peak_bytes;
}

/* Goes through a tape's frames. */
struct frame_cursor {
    const struct tape *tape;
    uint64_t position;
    struct frame_header header; /* of the frame last passed */
    ARRAY(char) payload;
};

/* Passes the next frame, and returns its size once unpacked. */
size_t frame_cursor_next(struct frame_cursor *cursor);

/* Unpacks the frame last passed. */
void frame_cursor_unpack(struct frame_cursor *cursor, void *data);
void frame_cursor_free(struct frame_cursor *cursor);

#endif

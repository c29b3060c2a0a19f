#ifndef SIM_TAPE_WRITER_H
#define SIM_TAPE_WRITER_H

#include "sim/tape/shape_table.h"
#include "support/files.h"

/* What the first pass over a trace has found. */
struct tape_draft {
    struct history history;
    struct shape_table shapes;
};

/* `trace` is a binary one, at its start. */
struct tape_draft draft_tape(struct input *trace);

/* Reads the trace again, writes its tape, and frees the draft. */
void write_tape(struct tape_draft *draft, struct input *trace, unsigned grain,
                struct output *output);

#endif

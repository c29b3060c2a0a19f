#ifndef SIM_TAPE_WRITER_H
#define SIM_TAPE_WRITER_H

#include "oracle/history.h"
#include "support/files.h"

/* Reads the trace a second time and writes its tape. The
 * tape gives exact results on any machine whose cache lines have at least `grain` bytes. With a
 * grain of one word, every word of every access is on it. */
void write_tape(const struct history *history, struct input *trace, unsigned grain,
                struct output *output);

#endif

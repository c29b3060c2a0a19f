/* Runs a real library through the calls of one replay. */
#ifndef ALLOCATORS_REAL_LAUNCH_H
#define ALLOCATORS_REAL_LAUNCH_H

#include "sim/replay/replay.h"
#include "support/frames.h"

/* Writes the log, a frame for each chunk, and returns its address limit. With a grain of 0 it has
 * no accesses or instructions, and the same addresses. */
uint64_t run_library(const struct tape *tape, const struct run_options *run, unsigned grain,
                     struct frame_writer *frames);

/* Of the programs that this runs. The caller frees the path. */
char *real_program_path(const char *name);

#endif

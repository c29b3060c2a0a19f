#ifndef TRACES_TEXT_WRITER_H
#define TRACES_TEXT_WRITER_H

#include "traces/read.h"

/* Prints the trace as text on standard output, with birth numbers for IDs. */
void print_trace(struct input *input);

#endif

#ifndef TRACES_TEXT_READER_H
#define TRACES_TEXT_READER_H

#include "traces/read.h"

void read_text_trace(struct input *input, event_consumer *consume, void *context);

#endif

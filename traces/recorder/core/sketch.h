/* Makes the sketch of a block as it is rewritten, and adds the code that fills the flow. */
#ifndef TRACES_RECORDER_CORE_SKETCH_H
#define TRACES_RECORDER_CORE_SKETCH_H

#include "traces/recorder/instrument.h"

void sketches_open(void);

void start_sketch(struct rewriter *rewriter, const IRSB *in, Addr start);

/* Comes after the statement has been added to the block. */
void sketch_statement(struct rewriter *rewriter, const IRStmt *statement);

void finish_sketch(const IRSB *in);

#endif

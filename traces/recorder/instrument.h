/* Rewrites each block of the program's code to count its instructions and log its accesses. */
#ifndef TRACES_RECORDER_INSTRUMENT_H
#define TRACES_RECORDER_INSTRUMENT_H

#include "traces/recorder/access_log.h"

/* A block being rewritten. Every expression passed here, or returned, is a temporary or constant.
 */
struct rewriter {
    IRSB *out;
    Addr instruction;
    bool *on_stack;     /* by temporary: it is the stack pointer plus a constant */
    IRExpr *record;     /* where the next record goes; null until one is needed */
    uint64_t uncounted; /* progress that the code so far has not yet added */
    bool has_unsaved_records;
    bool counts; /* false for code that is the memory manager's */
};

IRSB *instrument_block(const IRSB *in, Addr start);

#define constant(value) mkIRExpr_HWord((HWord)(value))
IRExpr *assign(struct rewriter *rewriter, IRExpr *expression);
IRExpr *operate(struct rewriter *rewriter, IROp operation, IRExpr *left, IRExpr *right);
IRExpr *load_word(struct rewriter *rewriter, const void *variable);
IRExpr *lies_in_heap(struct rewriter *rewriter, IRExpr *address);

/* Sets a field of the next record. */
void fill_record(struct rewriter *rewriter, SizeT offset, IRExpr *value);

/* Completes the next record, and keeps it if `wanted` holds when the code runs. */
void log_access(struct rewriter *rewriter, enum access_kind kind, IRExpr *address, UInt bytes,
                IRExpr *wanted);

#endif

/* Rewrites each block of the program's code to count its instructions and log its accesses. */
#ifndef TRACES_RECORDER_INSTRUMENT_H
#define TRACES_RECORDER_INSTRUMENT_H

#include "traces/recorder/access_log.h"

#include <libvex_guest_amd64.h>

/* A block being rewritten. Every expression passed here, or returned, is a temporary or constant.
 */
struct rewriter {
    IRSB *out;
    Addr instruction;
    bool *on_stack;     /* by temporary: it is the stack pointer plus a constant */
    IRExpr *record;     /* where the next record goes; null until one is needed */
    uint64_t uncounted; /* progress that the code so far has not yet added */
    bool has_unsaved_records;
    bool counts;                    /* false for code that is the memory manager's */
    bool logs;                      /* false for code that is to run as it is */
    bool logs_only_stores;          /* for code that none of the program's threads runs */
    bool sketches;                  /* for the reference core */
    const struct page_watch *pages; /* null unless memory outside the heap matters */
};

/* How rewritten code reports its use of the pages outside the heap. */
struct page_watch {
    /* An access is logged unless its line's number is in this table, at that number's remainder. */
    uint64_t *recent;

    /* For an address that the code itself holds, a byte to set is cheaper. It may return null. */
    uint8_t *(*flag_of)(Addr address);
};

enum { RECENT_LINES = 2048, RECENT_LINE_SHIFT = 6 };

/* Reserves the access log and the flow. */
void instrument_open(void);

IRSB *instrument_block(const IRSB *in, Addr start);

#define constant(value) mkIRExpr_HWord((HWord)(value))
IRExpr *assign(struct rewriter *rewriter, IRExpr *expression);
IRExpr *operate(struct rewriter *rewriter, IROp operation, IRExpr *left, IRExpr *right);
IRExpr *load_word(struct rewriter *rewriter, const void *variable);
IRExpr *lies_in_heap(struct rewriter *rewriter, IRExpr *address);

IRExpr *line_is_not_recent(struct rewriter *rewriter, IRExpr *address);
bool is_on_stack(const struct rewriter *rewriter, const IRExpr *expression);

/* Adds a call of a helper that may change the guest's registers. Unless it returns 0, the guest
 * goes on at `destination`. */
void call_and_maybe_leave(IRSB *block, void *helper, IRExpr **arguments, Addr destination);

/* If the block ends in a system call, makes it run `answer` first, and skip the call if that
 * returns 1. */
void intercept_system_call(IRSB *block, ULong (*answer)(VexGuestAMD64State *registers));

/* Sets a field of the next record. */
void fill_record(struct rewriter *rewriter, SizeT offset, IRExpr *value);

/* Completes the next record, and keeps it if `wanted` holds when the code runs. */
void log_access(struct rewriter *rewriter, enum access_kind kind, IRExpr *address, UInt bytes,
                IRExpr *wanted);

#endif

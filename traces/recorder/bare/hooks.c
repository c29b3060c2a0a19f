/* The rewriter's hooks for a tool that wants each access to the heap, and nothing more. */
#include "traces/recorder/runtime.h"

void runtime_enter_block(struct rewriter *rewriter, Addr start)
{
    (void)rewriter, (void)start;
}

IRExpr *runtime_wants_store(struct rewriter *rewriter, IRExpr *address, UInt bytes)
{
    (void)bytes;
    return lies_in_heap(rewriter, address);
}

void runtime_watch_loaded_word(struct rewriter *rewriter, IRExpr *value)
{
    (void)rewriter, (void)value;
}

void runtime_watch_swap(struct rewriter *rewriter, const IRCAS *swap, IRExpr *swapped)
{
    (void)rewriter, (void)swap, (void)swapped;
}

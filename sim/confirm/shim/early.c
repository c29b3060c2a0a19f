#include "sim/confirm/shim/early.h"

/* Any more are dropped, and the run then departs from the trace. */
enum { MOST_EARLY_BLOCKS = 4096 };

static struct early_block blocks[MOST_EARLY_BLOCKS];
static size_t first, admitted, count;

void early_add(struct early_block block)
{
    if (count < MOST_EARLY_BLOCKS)
        blocks[count++] = block;
}

void early_admit(void)
{
    admitted = count;
}

const struct early_block *early_first(void)
{
    return first < admitted ? &blocks[first] : NULL;
}

void early_remove_first(void)
{
    first++;
}

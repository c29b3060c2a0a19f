/* Turns the least heap of a replay under one of the VM's collectors into an -Xmx that the real
 * program runs in. */
#ifndef SIM_TAPE_XMX_H
#define SIM_TAPE_XMX_H

#include "sim/tape/tape.h"

/* The VM rounds -Xmx up to this. */
enum { VM_HEAP_GRAIN = 2 << 20 };

/* What a Java trace's notes say of the heap, beyond what its events show. */
struct xmx_needs {
    bool is_known;
    uint64_t reachable_bytes; /* at their peak */
    uint64_t warmup_bytes;    /* Serial's least heap in the first warm-up run */
    uint64_t backlog_bytes;   /* that may wait for the thread that handles references */
    uint64_t direct_bytes;    /* the peak of the direct buffers, if -Xmx is their limit */
};

/* Null if a Java trace can tell the least -Xmx; else why it cannot, as a sentence. */
const char *why_no_xmx(const struct tape *tape);

struct xmx_needs xmx_needs_of(const struct tape *tape);

/* Whether the name is that of a model of one of the VM's collectors, with no options. */
bool has_xmx(const char *manager);

/* Only for such a manager. */
uint64_t least_xmx(struct xmx_needs needs, const char *manager, uint64_t minimum_heap);

#endif

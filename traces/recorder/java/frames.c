#include "traces/recorder/java/frames.h"

#include "traces/recorder/java/accesses.h"
#include "traces/recorder/mutator.h"

/* Words from an interpreted frame's frame pointer. The locals lie above its return address. */
enum { MIRROR_SLOT = -4, LOCALS_SLOT = -7, RETURN_SLOT = 1, MOST_LOCALS = 65536 };

/* The address of local 0, which is the highest, or null if this is no interpreted frame. */
static const Addr *first_local(const Addr *frame)
{
    if (!in_range(mutator.stack, (Addr)frame) || !in_heap(frame[MIRROR_SLOT]))
        return NULL;
    Addr locals = frame[LOCALS_SLOT]; /* an address in OpenJDK 17, and a distance in 25 */
    const Addr *first = locals < MOST_LOCALS ? frame + locals : (const Addr *)locals;
    bool is_near = first > frame && first - frame < MOST_LOCALS;
    return is_near && in_range(mutator.stack, (Addr)first) ? first : NULL;
}

/* Compiled frames are stepped over by searching for a return address into the interpreter, below
 * which the callee saved the frame pointer. The VM's own frames have gaps in which dead frames
 * survive whole, so nothing is done while it runs. */
bool use_interpreted_locals(void)
{
    const NSegment *code = VG_(am_find_nsegment)(VG_(get_IP)(mutator.thread));
    if (!code || code->kind != SkAnonC)
        return false;
    for (const Addr *slot = (const Addr *)VG_(get_SP)(mutator.thread) + 1;
         in_range(mutator.stack, (Addr)slot); slot++) {
        const Addr *frame = (const Addr *)slot[-1];
        const Addr *local =
            in_range(vm.interpreter, *slot) && frame > slot ? first_local(frame) : NULL;
        if (!local)
            continue;
        for (; local > frame + RETURN_SLOT; local--)
            if (in_heap(*local))
                use_reference(*local);
        slot = frame;
    }
    return true;
}

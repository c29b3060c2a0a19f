#include "traces/recorder/java/frames.h"

#include "traces/recorder/java/accesses.h"
#include "traces/recorder/java/methods.h"
#include "traces/recorder/mutator.h"

enum { MOST_LOCALS = 65536 };

static XArray *sampled; /* of addresses */
static bool has_sampled;

/* The address of local 0, which is the highest, or null if this is no interpreted frame. */
static const Addr *first_local(const Addr *frame)
{
    if (!in_range(mutator.stack, (Addr)frame) || !in_heap(frame[MIRROR_SLOT]))
        return NULL;
    Addr locals = frame[LOCALS_SLOT]; /* an address in OpenJDK 17, and a distance later */
    const Addr *first = locals < MOST_LOCALS ? frame + locals : (const Addr *)locals;
    bool is_near = first > frame && first - frame < MOST_LOCALS;
    return is_near && in_range(mutator.stack, (Addr)first) ? first : NULL;
}

static void sample_frame(const Addr *frame, const Addr *local)
{
    local_set counted = reference_locals(frame[METHOD_SLOT], frame[BYTECODE_SLOT]);
    if (!sampled)
        sampled = VG_(newXA)(VG_(malloc), "locals", VG_(free), sizeof(Addr));
    for (UInt index = 0; local > frame + RETURN_SLOT; local--, index++)
        if (in_heap(*local) && (index >= LOCALS_IN_SET || counted >> index & 1))
            VG_(addToXA)(sampled, local);
    has_sampled = true;
}

/* Compiled frames are stepped over by searching for a return address into the interpreter, below
 * which the callee saved the frame pointer. */
static void sample_callers(const Addr *slot)
{
    while (in_range(mutator.stack, (Addr)++slot)) {
        const Addr *frame = (const Addr *)slot[-1];
        const Addr *local =
            in_range(vm.interpreter, *slot) && frame > slot ? first_local(frame) : NULL;
        if (local)
            sample_frame(slot = frame, local);
    }
}

/* The VM's own frames have gaps in which dead frames survive whole, so nothing is done while it
 * runs. */
bool sample_frames(void)
{
    const NSegment *code = VG_(am_find_nsegment)(VG_(get_IP)(mutator.thread));
    if (!code || code->kind != SkAnonC)
        return false;
    sample_callers((const Addr *)VG_(get_SP)(mutator.thread));
    return true;
}

void sample_calling_frames(Addr thread)
{
    const Addr *top = (const Addr *)follow(thread, vm.last_stack_pointer);
    if (!in_range(mutator.stack, (Addr)top))
        return;
    const Addr *frame = FIELD(const Addr *, thread, vm.last_frame_pointer);
    /* NOLINTNEXTLINE(*NullDereference): it lies in the stack */
    const Addr *local = in_range(vm.interpreter, top[-1]) ? first_local(frame) : NULL;
    if (local)
        sample_frame(top = frame, local);
    sample_callers(top);
}

void use_sampled_locals(void)
{
    if (LIKELY(!has_sampled))
        return;
    for (Word index = 0; index < VG_(sizeXA)(sampled); index++)
        use_reference(*(const Addr *)VG_(indexXA)(sampled, index));
    VG_(dropTailXA)(sampled, VG_(sizeXA)(sampled));
    has_sampled = false;
}

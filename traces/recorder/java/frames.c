#include "traces/recorder/java/frames.h"

#include "traces/recorder/java/accesses.h"
#include "traces/recorder/java/methods.h"

enum { MOST_LOCALS = 65536, CALL_WRAPPER_SLOT = -6 /* of the stub that calls Java code */ };

static XArray *sampled; /* of addresses */
static bool has_sampled;

/* NOLINTBEGIN(*NullDereference,*NullPointerArithm): the stack does not start at null */

/* Local 0 is the highest. OpenJDK 17 keeps its address, and later ones its distance. */
static void sample_frame(const Addr *frame)
{
    Addr locals = frame[LOCALS_SLOT];
    const Addr *local = locals < MOST_LOCALS ? frame + locals : (const Addr *)locals;
    local_set counted = reference_locals(frame[METHOD_SLOT], frame[BYTECODE_SLOT]);
    if (!sampled)
        sampled = VG_(newXA)(VG_(malloc), "locals", VG_(free), sizeof(Addr));
    for (UInt index = 0; local > frame + RETURN_SLOT; local--, index++)
        if (in_heap(*local) && (index >= LOCALS_IN_SET || counted >> index & 1))
            VG_(addToXA)(sampled, local);
    has_sampled = true;
}

/* Where the VM has called Java code, the stub's frame leads to the anchor that it had before. */
static struct place caller_of(struct place place)
{
    if (place.instruction == vm.call_stub_return)
        return anchored_place(place.frame[CALL_WRAPPER_SLOT] + vm.wrapper_anchor);
    bool is_interpreted = in_range(vm.interpreter, place.instruction);
    SizeT words = is_interpreted ? 0 : compiled_frame_words(place.instruction);
    if (!is_interpreted && !words)
        return (struct place){0};
    const Addr *frame = is_interpreted ? place.frame : place.top + words - 2;
    return (struct place){frame[RETURN_SLOT],
                          is_interpreted ? (const Addr *)frame[CALLER_STACK_SLOT] : frame + 2,
                          (const Addr *)frame[0]};
}

/* NOLINTEND(*NullDereference,*NullPointerArithm) */

bool sample_frames(Addr thread, struct range stack)
{
    struct place place = anchored_place(thread + vm.anchor);
    bool is_anchored = place.top;
    for (; in_range(stack, (Addr)place.top); place = caller_of(place)) {
        if (!in_range(vm.interpreter, place.instruction))
            continue;
        if (!in_range(stack, (Addr)place.frame))
            break;
        sample_frame(place.frame);
    }
    return is_anchored;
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

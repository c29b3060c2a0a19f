/* Unwinding the stack at each allocation would cost more than all the rest of it. So the stacks
 * seen so far are kept as a tree, whose nodes say how far up the next return address was found. A
 * stack that matches a path of the tree needs only a load and a look-up for each frame. */
#include "traces/recorder/native/sites.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/native/frame_names.h"

#include <pub_tool_stacktrace.h>

/* Unoptimised templates and generics can fill the usual frames. A stack then goes on through them,
 * up to the first frame of the user's own. */
enum { USUAL_FRAMES = 12, SITE_FRAMES = 32, BUCKET_BITS = 18 };

struct frame {
    Addr return_address;
    const struct frame *callee;
    struct frame *last_caller; /* nearly always the next one too */
    struct frame *next_in_bucket;
    uint32_t bytes_to_caller;
    uint32_t site; /* set in the outermost frame */
};

struct call_stack {
    UInt depth; /* frame 0 is the allocator's */
    Addr instructions[SITE_FRAMES + 1];
    Addr stack_pointers[SITE_FRAMES + 1];
};

static struct frame allocator_frame; /* the root */
static struct frame *buckets[1 << BUCKET_BITS];
static HChar description[SITE_FRAMES * (MESSAGE_TEXT_BYTES + sizeof " < ")];

bool is_allocation_operator(Addr instruction)
{
    const HChar *name;
    return VG_(get_fnname)(VG_(current_DiEpoch)(), instruction, &name) &&
           (VG_STREQN(12, name, "operator new") || VG_STREQN(15, name, "operator delete"));
}

static struct call_stack unwind(void)
{
    struct call_stack stack;
    UInt found = VG_(get_StackTrace)(mutator.thread, stack.instructions, SITE_FRAMES + 1,
                                     stack.stack_pointers, NULL, 0);
    bool has_own = false;
    for (stack.depth = 1; stack.depth < found;) {
        Addr instruction = stack.instructions[stack.depth];
        if (!VG_(am_is_valid_for_client)(instruction, 1, VKI_PROT_EXEC)) /* past the stack's end */
            break;
        stack.depth++;
        if (VG_(get_fnname_kind_from_IP)(VG_(current_DiEpoch)(), instruction) != Vg_FnNameNormal)
            break;
        const HChar *frames = describe_instruction(instruction);
        has_own |= has_own_frame(frames);
        if (stack.depth > USUAL_FRAMES && (has_own || is_in_shared_library(frames)))
            break;
    }
    return stack;
}

static const HChar *describe_stack(const struct call_stack *stack)
{
    HChar *end = description;
    for (UInt index = 1; index < stack->depth; index++) {
        if (end != description)
            end += VG_(sprintf)(end, " < ");
        else if (is_allocation_operator(stack->instructions[index]))
            continue;
        end += VG_(sprintf)(end, "%s", describe_instruction(stack->instructions[index]));
    }
    return end == description ? "unknown" : description;
}

const HChar *describe_callers(void)
{
    struct call_stack stack = unwind();
    return describe_stack(&stack);
}

/* Where the frame is, or would go. */
ALWAYS_INLINE struct frame **find_frame(const struct frame *callee, Addr return_address)
{
    UWord hash = ((Addr)callee * 31 + return_address) * UINT64_C(0x9e3779b97f4a7c15);
    struct frame **frame = &buckets[hash >> (64 - BUCKET_BITS)];
    while (*frame && ((*frame)->callee != callee || (*frame)->return_address != return_address))
        frame = &(*frame)->next_in_bucket;
    return frame;
}

static uint32_t learn_site(void)
{
    struct call_stack stack = unwind();
    struct frame *callee = &allocator_frame;
    for (UInt index = 1; index < stack.depth; index++) {
        Addr return_address = stack.instructions[index] + 1; /* Valgrind points into the call */
        struct frame **frame = find_frame(callee, return_address);
        if (!*frame) {
            *frame = VG_(perm_malloc)(sizeof **frame, sizeof(Addr));
            **frame = (struct frame){.return_address = return_address, .callee = callee};
        }
        callee->bytes_to_caller = stack.stack_pointers[index] - stack.stack_pointers[index - 1];
        callee = *frame;
    }
    if (!callee->site)
        callee->site = emit_site(describe_stack(&stack));
    return callee->site;
}

uint32_t calling_site(Addr stack_pointer)
{
    struct frame *frame = &allocator_frame;
    for (Addr place = stack_pointer; in_range(mutator.stack, place);
         place += frame->bytes_to_caller) {
        if (!frame->last_caller || frame->last_caller->return_address != *(Addr *)place)
            frame->last_caller = *find_frame(frame, *(Addr *)place);
        frame = frame->last_caller;
        if (!frame)
            break;
        if (frame->site)
            return frame->site;
    }
    return learn_site();
}

#include "traces/recorder/java/stacks.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"

#include <pub_tool_deduppoolalloc.h>

enum {
    OWN_FRAMES = 3,
    MOST_STEPS = 40, /* of which some may be through hidden frames and the VM's stubs */
    MOST_NODES = 1 << 26,
    FIRST_BUCKET_BITS = 16
};

/* The stacks form a tree. A node is its parent with one more frame of the machine's, further out,
 * or else with the class of an object, and is then a site. */
struct node {
    Addr key; /* an instruction, a bytecode, a method or a shape */
    stack_number parent, next_in_bucket;
    const HChar *text; /* of the Java frames that it adds */
    uint32_t site;
    uint16_t frame_words;
    uint8_t frames, own_frames; /* in the whole stack */
};

static struct node *nodes;
static stack_number node_count = BEFORE_BEGIN + 1;
static stack_number *buckets;
static UInt bucket_bits = FIRST_BUCKET_BITS;
static DedupPoolAlloc *texts;

void stacks_open(void)
{
    methods_open();
    nodes = reserve_table(MOST_NODES * sizeof *nodes);
    buckets = reserve_table(MOST_NODES * sizeof *buckets);
    texts = VG_(newDedupPA)(1 << 20, 1, VG_(malloc), "frames", VG_(free));
}

ALWAYS_INLINE stack_number *bucket_of(stack_number parent, Addr key)
{
    return &buckets[(key + ((Addr)parent << 38)) * UINT64_C(0x9e3779b97f4a7c15) >>
                    (64 - bucket_bits)];
}

/* Returns 0 if there is no such node. */
ALWAYS_INLINE stack_number find_node(stack_number parent, Addr key)
{
    stack_number number = *bucket_of(parent, key);
    while (number && (nodes[number].key != key || nodes[number].parent != parent))
        number = nodes[number].next_in_bucket;
    return number;
}

static void enter_in_bucket(stack_number number)
{
    stack_number *bucket = bucket_of(nodes[number].parent, nodes[number].key);
    nodes[number].next_in_bucket = *bucket;
    *bucket = number;
}

static stack_number add_node(stack_number parent, Addr key)
{
    if (node_count == MOST_NODES)
        abandon("the program allocates from more than %d different stacks", MOST_NODES);
    if (node_count >> bucket_bits) {
        VG_(memset)(buckets, 0, sizeof *buckets << bucket_bits++);
        for (stack_number number = BEFORE_BEGIN + 1; number < node_count; number++)
            enter_in_bucket(number);
    }
    nodes[node_count] = (struct node){key, parent, .frames = nodes[parent].frames,
                                      .own_frames = nodes[parent].own_frames};
    enter_in_bucket(node_count);
    return node_count++;
}

ALWAYS_INLINE bool is_complete(const struct node *node)
{
    return node->frames == MOST_FRAMES || node->own_frames == OWN_FRAMES;
}

static stack_number add_frames(stack_number parent, Addr key, const struct compiled_place *place)
{
    stack_number number = add_node(parent, key);
    struct node *node = &nodes[number];
    HChar text[MOST_FRAMES * (FRAME_TEXT_BYTES + 3)] = "", frame[FRAME_TEXT_BYTES];
    for (UInt index = 0, length = 0; index < place->count && !is_complete(node); index++) {
        enum owner owner = describe_frame(place->frames[index], frame);
        if (owner == HIDDEN_CODE)
            continue;
        length += VG_(sprintf)(text + length, node->frames++ ? " < %s" : " at %s", frame);
        node->own_frames += owner == PROGRAM_CODE;
    }
    node->text = VG_(allocEltDedupPA)(texts, VG_(strlen)(text) + 1, text);
    node->frame_words = place->frame_bytes / sizeof(Addr);
    return number;
}

static __attribute__((noinline)) stack_number add_interpreted(stack_number parent, Addr key,
                                                              Addr method)
{
    return add_frames(parent, key,
                      &(struct compiled_place){.count = 1, {interpreted_frame(method, key)}});
}

static __attribute__((noinline)) stack_number add_compiled(stack_number parent, Addr instruction)
{
    struct compiled_place place;
    describe_compiled_place(instruction, &place);
    return add_frames(parent, instruction, &place);
}

/* A compiled frame ends with its caller's frame pointer and then the return address. A native
 * method has no bytecodes, so its key is the method. */
stack_number walk_stack(Addr instruction, Addr stack_pointer, Addr frame_pointer,
                        Addr bytecode_pointer)
{
    stack_number stack = UNKNOWN_STACK;
    for (UInt step = 0; step < MOST_STEPS && !is_complete(&nodes[stack]); step++) {
        const Addr *frame = (const Addr *)frame_pointer;
        if (in_range(vm.interpreter, instruction) && in_range(mutator.stack, frame_pointer)) {
            Addr key = step || !bytecode_pointer ? frame[BYTECODE_SLOT] : bytecode_pointer;
            key = key ? key : frame[METHOD_SLOT];
            stack_number known = find_node(stack, key);
            stack = known ? known : add_interpreted(stack, key, frame[METHOD_SLOT]);
            stack_pointer = frame[CALLER_STACK_SLOT];
        } else {
            stack_number known = find_node(stack, instruction);
            stack = known ? known : add_compiled(stack, instruction);
            stack_pointer += nodes[stack].frame_words * sizeof(Addr);
            if (!nodes[stack].frame_words || !in_range(mutator.stack, stack_pointer))
                break;
            frame = (const Addr *)stack_pointer - 2;
        }
        instruction = frame[RETURN_SLOT];
        frame_pointer = frame[0];
    }
    return stack;
}

stack_number walk_calling_stack(Addr thread)
{
    if (!thread)
        return UNKNOWN_STACK;
    struct place place = anchored_place(thread + vm.anchor);
    return in_range(mutator.stack, (Addr)place.top)
               ? walk_stack(place.instruction, (Addr)place.top, (Addr)place.frame, 0)
               : UNKNOWN_STACK;
}

static void append_frames(HChar *name, stack_number stack)
{
    if (stack <= BEFORE_BEGIN)
        return;
    append_frames(name, nodes[stack].parent);
    VG_(strcat)(name, nodes[stack].text);
}

uint32_t site_of(stack_number stack, const struct shape *shape)
{
    static HChar name[2 * MOST_FRAMES * FRAME_TEXT_BYTES];
    stack_number known = find_node(stack, (Addr)shape);
    if (LIKELY(known))
        return nodes[known].site;
    VG_(sprintf)(name, stack == BEFORE_BEGIN ? "%s (before begin)" : "%s", shape->name);
    append_frames(name, stack);
    return nodes[add_node(stack, (Addr)shape)].site = emit_site(name);
}

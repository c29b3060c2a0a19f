#include "sim/replay/checker.h"

#include "sim/replay/occupancy.h"
#include "support/fail.h"

#include <glib.h>

#define NO_CANARY UINT64_MAX

struct checked_object {
    address start; /* where it was last seen; 0 if the slot holds no live object */
    uint32_t born, shape;
    uint64_t *expected; /* by pointer field, from the first write on: see expectation_for */
};

struct bequeathed {
    uint64_t offset, expected;
};

struct checker {
    struct manager *manager;
    const struct mutator *mutator;
    const struct manager_type *type;
    struct checked_object *objects; /* by slot */
    size_t slots, highest_slot;
    uint64_t live_objects;
    struct occupancy occupancy;

    /* By run: the fields in the earlier runs of its shape, plus one. */
    ARRAY(uint64_t) fields_before;
    ARRAY(struct bequeathed) bequest;
};

[[noreturn]] static void refute(const struct checker *checker, uint32_t slot, const char *fault)
{
    fail("check failed: %s at clock %u: object %u %s", checker->type->name,
         clock_of(checker->mutator), checker->objects[slot].born, fault);
}

struct checker *checker_start(struct manager *manager, const struct manager_type *type,
                              size_t slots)
{
    struct checker *checker = g_new(struct checker, 1);
    *checker = (struct checker){.manager = manager,
                                .mutator = manager->mutator,
                                .type = type,
                                .objects = g_new0(struct checked_object, slots),
                                .slots = slots,
                                .occupancy = occupancy_start(manager->arena->bytes)};
    return checker;
}

static const struct shape *shape_of(const struct checker *checker, uint32_t slot)
{
    return &checker->mutator->shapes[checker->objects[slot].shape];
}

static struct piece piece_at(const struct checker *checker, uint32_t slot, address object,
                             uint64_t offset)
{
    struct manager *manager = checker->manager;
    if (!manager->layout)
        return (struct piece){object + manager->payload_offset + offset, UINT64_MAX};
    return manager->layout->locate(manager, object, shape_of(checker, slot), offset);
}

static address address_of(const struct checker *checker, uint32_t slot, uint64_t offset)
{
    return piece_at(checker, slot, reference_to(checker->manager, slot), offset).start;
}

/* Occupies or vacates all pieces of the object as it was last seen. The first takes in the
 * manager's header, and a later one that follows on is merged, since they may share a word. */
static bool claim(struct checker *checker, uint32_t slot, bool occupies)
{
    address object = checker->objects[slot].start;
    uint64_t bytes = MAX(shape_of(checker, slot)->bytes, 1);
    address start = object;
    address end = object + checker->manager->payload_offset;
    for (uint64_t offset = 0;;) {
        struct piece piece =
            offset < bytes ? piece_at(checker, slot, object, offset) : (struct piece){0};
        if (piece.start != end) {
            if (!occupies)
                vacate(&checker->occupancy, start, end - start);
            else if (!occupy(&checker->occupancy, start, end - start))
                return false;
            if (!piece.start)
                return offset == bytes;
            start = end = piece.start;
        }
        end += MIN(piece.bytes, bytes - offset);
        offset += MIN(piece.bytes, bytes - offset);
    }
}

/* The offset of four bytes that nothing should write: the last, unless they are a pointer's or the
 * header's. They show a short copy, or a neighbour that runs over. */
static uint64_t canary_offset(const struct checker *checker, uint32_t slot)
{
    const struct shape *shape = shape_of(checker, slot);
    uint64_t taken = checker->mutator->objects_have_header ? WORD_BYTES : 0;
    if (shape->run_count)
        taken = checker->mutator->runs[shape->first_run + shape->run_count - 1].end;
    uint64_t end = shape->bytes & -sizeof(raw32);
    return end >= taken + sizeof(raw32) ? end - sizeof(raw32) : NO_CANARY;
}

static raw32 *canary(const struct checker *checker, uint32_t slot)
{
    uint64_t offset = canary_offset(checker, slot);
    char *memory = checker->manager->arena->memory;
    return offset == NO_CANARY ? NULL : (raw32 *)(memory + address_of(checker, slot, offset));
}

static void settle(struct checker *checker, uint32_t slot)
{
    address start = checker->objects[slot].start = reference_to(checker->manager, slot);
    if (!start || start % WORD_BYTES || !claim(checker, slot, true))
        refute(checker, slot, "is misplaced, or overlaps a live object");
}

void check_birth(struct checker *checker, uint32_t slot, uint32_t shape)
{
    /* The slot's last object may be alive still: one that the program leaks stays occupied. */
    g_free(checker->objects[slot].expected);
    checker->objects[slot] =
        (struct checked_object){.born = clock_of(checker->mutator), .shape = shape};
    checker->highest_slot = MAX(checker->highest_slot, slot);
    checker->live_objects++;
    settle(checker, slot);
    if (canary(checker, slot))
        *canary(checker, slot) = ~clock_of(checker->mutator);
}

/* A collector's pointer follows its target's slot; an allocator's keeps its address, even once it
 * dangles. 0 is for a field that was never written, which is null only under a collector. */
static uint64_t expectation_for(const struct checker *checker, uint32_t target)
{
    return checker->type->class->kind == COLLECTOR ? target
                                                   : reference_to(checker->manager, target) + 1;
}

static bool meets(const struct checker *checker, address pointer, uint64_t expected)
{
    const struct manager *manager = checker->manager;
    if (pointer && manager->layout && manager->layout->forwards)
        pointer = *(raw64 *)(manager->arena->memory + pointer + WORD_BYTES);
    if (checker->type->class->kind == COLLECTOR)
        return pointer == reference_to(checker->manager, expected);
    return !expected || pointer == expected - 1;
}

/* The index of the field at `offset` among its shape's; for the shape's size, their number. */
static uint64_t field_index(struct checker *checker, const struct shape *shape, uint64_t offset)
{
    const struct pointer_run *runs = checker->mutator->runs + shape->first_run;
    uint64_t pointer = pointer_bytes(checker->manager->arena);
    array_reserve(checker->fields_before, (size_t)shape->first_run + shape->run_count);
    uint64_t *before = checker->fields_before.items + shape->first_run;
    for (uint64_t run = 0, sum = 1; !before[shape->run_count - 1]; run++) {
        before[run] = sum;
        sum += (runs[run].end - runs[run].start) / pointer;
    }
    uint32_t low = 0;
    for (uint32_t high = shape->run_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(runs[middle].start <= offset ? &low : &high) = middle;
    }
    return before[low] - 1 + (MIN(offset, runs[low].end) - runs[low].start) / pointer;
}

static void expect(struct checker *checker, uint32_t slot, uint64_t offset, uint64_t expected)
{
    struct checked_object *object = &checker->objects[slot];
    const struct shape *shape = shape_of(checker, slot);
    if (!object->expected)
        object->expected = g_new0(uint64_t, field_index(checker, shape, shape->bytes));
    object->expected[field_index(checker, shape, offset)] = expected;
}

void check_write(struct checker *checker, uint32_t slot, uint64_t offset, uint32_t target)
{
    expect(checker, slot, offset, expectation_for(checker, target));
}

void check_bequest(struct checker *checker, uint32_t slot)
{
    const struct shape *shape = shape_of(checker, slot);
    const uint64_t *expected = checker->objects[slot].expected;
    for (uint32_t index = 0; expected && index < shape->run_count; index++) {
        const struct pointer_run *run = &checker->mutator->runs[shape->first_run + index];
        for (uint64_t offset = run->start; offset < run->end;
             offset += pointer_bytes(checker->manager->arena), expected++)
            if (*expected > expectation_for(checker, 0))
                array_push(checker->bequest, (struct bequeathed){offset, *expected});
    }
}

/* An allocator is only charged for a copy, so the pointers are copied here. */
void check_inheritance(struct checker *checker, uint32_t slot)
{
    while (checker->bequest.count) {
        struct bequeathed pointer = checker->bequest.items[--checker->bequest.count];
        if (pointer.offset + pointer_bytes(checker->manager->arena) >
            shape_of(checker, slot)->bytes)
            continue; /* forgotten, which an allocator's check does not follow */
        expect(checker, slot, pointer.offset, pointer.expected);
        if (checker->type->class->kind == ALLOCATOR)
            poke_reference(checker->manager->arena, address_of(checker, slot, pointer.offset),
                           pointer.expected - 1);
    }
}

static void check_pointers(const struct checker *checker, uint32_t slot)
{
    const struct arena *arena = checker->manager->arena;
    const struct shape *shape = shape_of(checker, slot);
    const uint64_t *expected = checker->objects[slot].expected;
    for (uint32_t index = 0; index < shape->run_count; index++) {
        const struct pointer_run *run = &checker->mutator->runs[shape->first_run + index];
        for (uint64_t offset = run->start; offset < run->end; offset += pointer_bytes(arena))
            if (!meets(checker, peek_reference(arena, address_of(checker, slot, offset)),
                       expected ? *expected++ : 0))
                refute(checker, slot, "has a wrong pointer");
    }
}

static void check_body(const struct checker *checker, uint32_t slot)
{
    const struct checked_object *object = &checker->objects[slot];
    uint64_t header =
        *(raw64 *)(checker->manager->arena->memory + reference_to(checker->manager, slot));
    if (checker->type->class->kind == COLLECTOR && !is_real(checker->type) &&
        header >> FLAG_BITS != make_identity(slot, object->shape) >> FLAG_BITS)
        refute(checker, slot, "is lost: its header is gone");
    if (canary(checker, slot) && *canary(checker, slot) != ~object->born)
        refute(checker, slot, "has had its data overwritten");
}

/* Under a collector the objects that it points to may have died, and their slots moved on. */
void check_contents(struct checker *checker, uint32_t slot)
{
    check_body(checker, slot);
    if (checker->type->class->kind == ALLOCATOR)
        check_pointers(checker, slot);
}

void check_vacated(struct checker *checker, uint32_t slot)
{
    struct checked_object *object = &checker->objects[slot];
    claim(checker, slot, false);
    if (checker->manager->reshape && canary(checker, slot))
        *canary(checker, slot) = 0; /* it may be a pointer field of the next shape's */
    g_free(object->expected);
    *object = (struct checked_object){0};
    checker->live_objects--;
}

static void check_heap(struct checker *checker)
{
    for (uint32_t slot = 1; slot <= checker->highest_slot; slot++) {
        address start = checker->objects[slot].start;
        if (start && start != reference_to(checker->manager, slot))
            claim(checker, slot, false);
    }
    for (uint32_t slot = 1; slot <= checker->highest_slot; slot++) {
        if (!checker->objects[slot].start)
            continue;
        if (checker->objects[slot].start != reference_to(checker->manager, slot))
            settle(checker, slot);
        check_body(checker, slot);
        check_pointers(checker, slot);
    }
}

void check_collection(struct checker *checker, bool full, uint64_t live_objects)
{
    check_heap(checker);
    if (live_objects < checker->live_objects || (full && live_objects > checker->live_objects))
        fail("check failed: %s at clock %u: the collection kept %lu objects, and %lu are reachable",
             checker->type->name, clock_of(checker->mutator), live_objects, checker->live_objects);
}

/* Garbage that the collection left may still point to live objects, and raise their counts. */
void check_counts(struct checker *checker, const uint32_t *roots, size_t root_count,
                  uint64_t live_objects)
{
    uint64_t *degrees = g_new0(uint64_t, checker->highest_slot + 1);
    for (size_t index = 0; index < root_count; index++)
        degrees[roots[index]]++;
    for (uint32_t slot = 1; slot <= checker->highest_slot; slot++) {
        const uint64_t *targets = checker->objects[slot].expected;
        const struct shape *shape = targets ? shape_of(checker, slot) : NULL;
        for (uint64_t field = targets ? field_index(checker, shape, shape->bytes) : 0; field--;)
            degrees[targets[field]]++;
    }
    for (uint32_t slot = 1; slot <= checker->highest_slot; slot++) {
        if (!checker->objects[slot].start)
            continue;
        uint64_t count =
            checker->manager->count_of(checker->manager, reference_to(checker->manager, slot));
        bool is_exact = count != UINT64_MAX && live_objects == checker->live_objects;
        if (count < degrees[slot] || (is_exact && count > degrees[slot]))
            refute(checker, slot, "has a wrong reference count");
    }
    g_free(degrees);
}

void checker_finish(struct checker *checker, bool completed)
{
    if (completed)
        check_heap(checker);
    for (uint32_t slot = 1; slot <= checker->highest_slot; slot++)
        g_free(checker->objects[slot].expected);
    occupancy_free(&checker->occupancy);
    array_free(checker->fields_before);
    array_free(checker->bequest);
    g_free(checker->objects);
    g_free(checker);
}

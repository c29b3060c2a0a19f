#include "traces/recorder/native/pointers.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"

#define MOST_POINTERS (UINT64_C(1) << 32)

enum { OVERLAPPING_STORES = 8 };

/* Known by its index, from 1. The pointers to one block form a doubly linked list. */
struct pointer {
    Addr place;
    Addr value;
    uint32_t previous;
    uint32_t next;
    uint32_t root_slot;
    uint32_t vector_store; /* the count of them when it was written */
};

uint32_t *shadow;

static struct pointer *pointers;
static uint32_t pointers_made;
static uint32_t first_free_pointer;

static uint32_t *roots; /* by slot: its pointer, or 0 */
static uint32_t *free_slots;
static uint32_t slots_made;
static uint32_t free_slot_count;

static Addr *suspects; /* words that were written in pieces */
static UInt suspect_count;
static uint32_t vector_stores;
static ULong forgotten;

void pointers_open(void)
{
    pointers = reserve_table(MOST_POINTERS * sizeof *pointers);
    shadow = reserve_table((MAPPED_LIMIT + HEAP_BYTES) / WORD_BYTES * sizeof *shadow);
    suspects = reserve_table(MOST_POINTERS * sizeof *suspects);
    roots = reserve_table(MOST_POINTERS * sizeof *roots);
    free_slots = reserve_table(MOST_POINTERS * sizeof *free_slots);
}

static uint32_t add_pointer(Addr place, Addr value, struct block *target)
{
    uint32_t index = first_free_pointer ? first_free_pointer : ++pointers_made;
    if (!index)
        abandon("the program holds more pointers than the recorder can follow");
    first_free_pointer = pointers[index].next;
    pointers[index] = (struct pointer){.place = place, .value = value, .next = target->incoming};
    pointers[target->incoming].previous = index;
    target->incoming = index;
    return *shadow_of(place) = index;
}

static void remove_pointer(uint32_t index)
{
    struct pointer *pointer = &pointers[index];
    if (pointer->previous)
        pointers[pointer->previous].next = pointer->next;
    else
        block_near(pointer->value)->incoming = pointer->next;
    pointers[pointer->next].previous = pointer->previous;
    *shadow_of(pointer->place) = 0;
    pointer->next = first_free_pointer;
    first_free_pointer = index;
}

static uint32_t interior_offset(const struct block *target, Addr value)
{
    return SMALLER(value - target->start, UINT32_MAX);
}

static void clear_root(uint32_t index)
{
    uint32_t slot = pointers[index].root_slot;
    EMIT(EVENT_ROOT, .number = slot);
    roots[slot] = 0;
    free_slots[free_slot_count++] = slot;
    remove_pointer(index);
}

static void set_root(Addr place, Addr value, struct block *target)
{
    uint32_t old = *shadow_of(place);
    uint32_t slot;
    if (old) {
        bool same_target = block_near(pointers[old].value) == target;
        if (same_target) /* a cursor that moves within its block changes no lifetime */
            return;
        slot = pointers[old].root_slot;
        remove_pointer(old);
    } else {
        if (in_any_stack(place)) /* another thread's, whose later writes will not be seen */
            return;
        slot = free_slot_count ? free_slots[--free_slot_count] : slots_made++;
    }
    roots[slot] = add_pointer(place, value, target);
    pointers[roots[slot]].root_slot = slot;
    EMIT(EVENT_ROOT, .number = slot, .target = target->object,
         .interior = interior_offset(target, value));
}

static void set_link(struct block *holder, Addr place, Addr value, struct block *target,
                     bool by_vector)
{
    uint32_t index = *shadow_of(place);
    if (index && pointers[index].value == value) {
        /* memcpy covers an odd length with vectors that overlap. */
        if (by_vector && vector_stores - pointers[index].vector_store < OVERLAPPING_STORES)
            return;
    } else {
        if (index)
            remove_pointer(index);
        else
            holder->outgoing++;
        index = add_pointer(place, value, target);
    }
    pointers[index].vector_store = vector_stores - (by_vector ? 0 : OVERLAPPING_STORES);
    EMIT(EVENT_LINK, .object = holder->object, .offset = place - holder->start,
         .target = target->object, .interior = interior_offset(target, value));
}

ALWAYS_INLINE void write_pointer(struct block *holder, Addr place, Addr value, struct block *target,
                                 bool by_vector)
{
    if (holder)
        set_link(holder, place, value, target, by_vector);
    else
        set_root(place, value, target);
}

ALWAYS_INLINE void write_data(struct block *holder, Addr start, Addr end)
{
    if (start == end)
        return;
    if (holder) {
        EMIT(EVENT_STORE, .object = holder->object, .offset = start - holder->start,
             .bytes = end - start);
        if (!holder->outgoing)
            return;
    }
    for (Addr place = VG_ROUNDDN(start, WORD_BYTES); place < end; place += WORD_BYTES) {
        uint32_t index = *shadow_of(place);
        if (index && holder) {
            remove_pointer(index);
            holder->outgoing--;
        } else if (index) {
            clear_root(index);
        }
    }
}

void settle_pointers(void)
{
    for (UInt index = 0; index < suspect_count; index++) {
        Addr place = suspects[index];
        struct block *holder = block_at(place + WORD_BYTES - 1);
        if (!holder && (in_heap(place) || !is_readable(place, 1)))
            continue;
        Addr value = without_tag(*(Addr *)place);
        struct block *target = block_at(value);
        if (target && !*shadow_of(place))
            write_pointer(holder, place, value, target, false);
    }
    suspect_count = 0;
}

/* Memory is ahead of the log, so the word can only be judged once the log has been drained. */
ALWAYS_INLINE void suspect(Addr place)
{
    if (UNLIKELY(is_heap_address(*(Addr *)place)) &&
        !(suspect_count && suspects[suspect_count - 1] == place))
        suspects[suspect_count++] = place;
}

void write_memory(struct block *holder, Addr address, SizeT bytes, const void *data)
{
    if (!holder && address + bytes > MAPPED_LIMIT)
        return;
    Addr end = address + bytes;
    Addr unwritten = address;
    bool by_vector = bytes > WORD_BYTES;
    vector_stores += by_vector;
    for (Addr place = VG_ROUNDDN(address, WORD_BYTES); place < end; place += WORD_BYTES) {
        if (place < address || place + WORD_BYTES > end || !data) {
            suspect(place);
            continue;
        }
        Addr value = without_tag(*(const Addr *)((const char *)data + (place - address)));
        struct block *target = block_at(value);
        if (target) {
            write_data(holder, unwritten, place);
            write_pointer(holder, place, value, target, by_vector);
            unwritten = place + WORD_BYTES;
        }
    }
    write_data(holder, unwritten, end);
}

static void forget_link(struct block *holder, Addr place)
{
    EMIT(EVENT_FORGET, .object = holder->object, .offset = place - holder->start);
    remove_pointer(*shadow_of(place));
    holder->outgoing--;
}

void forget_pointers_to(struct block *block)
{
    for (; block->incoming; forgotten++) {
        Addr place = pointers[block->incoming].place;
        struct block *holder = block_at(place);
        if (holder)
            forget_link(holder, place);
        else
            clear_root(block->incoming);
    }
}

static void erase_in_trace(uint32_t index)
{
    const struct block *holder = block_at(pointers[index].place);
    if (holder)
        EMIT(EVENT_FORGET, .object = holder->object,
             .offset = pointers[index].place - holder->start);
    else
        EMIT(EVENT_ROOT, .number = pointers[index].root_slot);
}

void suspend_pointers_to(const struct block *block)
{
    for (uint32_t index = block->incoming; index; index = pointers[index].next)
        erase_in_trace(index);
}

void restore_pointers_to(const struct block *block)
{
    for (uint32_t index = block->incoming; index; index = pointers[index].next) {
        const struct pointer *pointer = &pointers[index];
        const struct block *holder = block_at(pointer->place);
        uint32_t interior = interior_offset(block, pointer->value);
        if (holder)
            EMIT(EVENT_LINK, .object = holder->object, .offset = pointer->place - holder->start,
                 .target = block->object, .interior = interior);
        else
            EMIT(EVENT_ROOT, .number = pointer->root_slot, .target = block->object,
                 .interior = interior);
    }
}

void forget_pointers_in(struct block *block, Addr start, SizeT bytes)
{
    for (Addr place = start; block->outgoing && place < start + bytes; place += WORD_BYTES)
        if (*shadow_of(place))
            forget_link(block, place);
}

void bequeath_pointers(struct block *block, struct block *heir)
{
    for (SizeT offset = 0; block->outgoing; offset += WORD_BYTES) {
        uint32_t index = *shadow_of(block->start + offset);
        if (!index)
            continue;
        Addr value = pointers[index].value;
        remove_pointer(index);
        block->outgoing--;
        if (heir && offset + WORD_BYTES <= heir->bytes) {
            add_pointer(heir->start + offset, value, block_near(value));
            heir->outgoing++;
        }
    }
}

/* Searches the range or the slots, whichever is shorter. */
static void visit_roots_in(Addr start, SizeT bytes, void (*visit)(uint32_t index, Addr shift),
                           Addr shift)
{
    if (bytes / WORD_BYTES < slots_made && start + bytes <= MAPPED_LIMIT) {
        for (Addr place = VG_ROUNDDN(start, WORD_BYTES); place < start + bytes; place += WORD_BYTES)
            if (*shadow_of(place))
                visit(*shadow_of(place), shift);
        return;
    }
    for (uint32_t slot = 0; slot < slots_made; slot++)
        if (roots[slot] && pointers[roots[slot]].place - start < bytes)
            visit(roots[slot], shift);
}

static void drop_root(uint32_t index, Addr unused)
{
    (void)unused;
    clear_root(index);
}

static void move_root(uint32_t index, Addr shift)
{
    *shadow_of(pointers[index].place) = 0;
    *shadow_of(pointers[index].place += shift) = index;
}

void drop_roots(Addr start, SizeT bytes)
{
    visit_roots_in(start, bytes, drop_root, 0);
}

void move_roots(Addr from, Addr to, SizeT bytes)
{
    if (to + bytes <= MAPPED_LIMIT)
        visit_roots_in(from, bytes, move_root, to - from);
}

uint32_t root_slots_made(void)
{
    return slots_made;
}

void visit_root_targets(void (*visit)(struct block *target))
{
    for (uint32_t slot = 0; slot < slots_made; slot++)
        if (roots[slot])
            visit(block_near(pointers[roots[slot]].value));
}

void visit_link_targets(const struct block *holder, void (*visit)(struct block *target))
{
    const uint32_t *index = shadow_of(holder->start);
    for (uint32_t left = holder->outgoing; left; index++) {
        if (*index)
            visit(block_near(pointers[*index].value));
        left -= *index != 0;
    }
}

ULong forgotten_pointers(void)
{
    return forgotten;
}

#include "sim/machine/page_stack.h"

#include <glib.h>

#define VACANT UINT32_MAX
#define HOLE (UINT32_MAX - 1)

static void tree_add(const struct page_stack *stack, uint32_t *tree, uint32_t place, int change)
{
    for (; place < stack->capacity; place += place & -place)
        tree[place] += change;
}

static uint32_t count_up_to(const uint32_t *tree, uint32_t place)
{
    uint32_t count = 0;
    for (; place; place &= place - 1)
        count += tree[place];
    return count;
}

static uint32_t top_hole(const struct page_stack *stack)
{
    uint32_t place = 0;
    uint32_t below = 0;
    for (uint32_t stride = stack->capacity / 2; stride; stride /= 2) {
        if (below + stack->holes[place + stride] < stack->hole_count) {
            place += stride;
            below += stack->holes[place];
        }
    }
    return place + 1;
}

static void set_owner(struct page_stack *stack, uint32_t place, uint32_t owner)
{
    uint32_t old = stack->owners[place];
    int entries = (owner != VACANT) - (old != VACANT);
    int holes = (owner == HOLE) - (old == HOLE);
    if (entries)
        tree_add(stack, stack->entries, place, entries);
    if (holes)
        tree_add(stack, stack->holes, place, holes);
    stack->entry_count += entries;
    stack->hole_count += holes;
    stack->owners[place] = owner;
    if (old < HOLE)
        stack->places[old] = 0;
    if (owner < HOLE)
        stack->places[owner] = place;
}

static void append(struct page_stack *stack, uint32_t owner)
{
    /* NOLINTNEXTLINE(*ArrayBound): the callers have made room */
    stack->owners[++stack->top] = VACANT;
    set_owner(stack, stack->top, owner);
}

/* Closes up the vacant places, leaving room for as many entries again. */
static void rebuild(struct page_stack *stack)
{
    struct page_stack old = *stack;
    uint32_t capacity = 1U << g_bit_storage(2 * (gulong)old.entry_count + 64);
    *stack = (struct page_stack){.places = old.places,
                                 .owners = g_new(uint32_t, capacity),
                                 .entries = g_new0(uint32_t, capacity),
                                 .holes = g_new0(uint32_t, capacity),
                                 .capacity = capacity};
    for (uint32_t place = 1; place <= old.top; place++)
        if (old.owners[place] != VACANT)
            append(stack, old.owners[place]);
    page_stack_free(&old);
}

void page_stack_push(struct page_stack *stack, uint32_t page)
{
    if (stack->top + 1 >= stack->capacity)
        rebuild(stack);
    append(stack, page);
}

uint32_t page_stack_pull(struct page_stack *stack, uint32_t page)
{
    uint32_t place = stack->places[page];
    uint32_t depth = place ? stack->entry_count - count_up_to(stack->entries, place) + 1 : 0;
    uint32_t hole = stack->hole_count ? top_hole(stack) : 0;
    if (hole > place)
        set_owner(stack, hole, VACANT);
    if (place)
        set_owner(stack, place, hole > place ? HOLE : VACANT);
    return depth;
}

void page_stack_give_back(struct page_stack *stack, uint32_t page)
{
    set_owner(stack, stack->places[page], HOLE);
}

void page_stack_free(struct page_stack *stack)
{
    g_free(stack->owners);
    g_free(stack->entries);
    g_free(stack->holes);
}

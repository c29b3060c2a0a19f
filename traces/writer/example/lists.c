/* A tiny runtime that traces itself: a stack machine over list cells, with a mark-sweep collector.
 * Its program builds a list, and reverses it again and again. It prints what each collection
 * leaves, as "allocations,survivors", and heapsim's `reach` oracle finds the same numbers.
 *
 *     cc lists.c $(pkg-config --cflags --libs heapsim) -o lists && ./lists lists.hst */
#include <heapsim.h>
#include <stdio.h>

enum { HEAP_CELLS = 500, LIST_LENGTH = 300, REVERSALS = 20, STACK_SLOTS = 2 };

struct cell {
    long value;
    struct cell *next;
};

static struct cell heap[HEAP_CELLS];
static struct cell *vacant;
static struct cell *stack[STACK_SLOTS]; /* the only roots */
static long allocations;

static struct heapsim_writer *trace;
static uint32_t cell_class;

static uint64_t id(const struct cell *cell)
{
    return (uintptr_t)cell;
}

/* The collector reports nothing: heapsim's managers will take its place. */
static void collect(void)
{
    char marks[HEAP_CELLS] = {0};
    for (int slot = 0; slot < STACK_SLOTS; slot++)
        for (const struct cell *cell = stack[slot]; cell; cell = cell->next)
            marks[cell - heap] = 1;
    int survivors = 0;
    for (int index = 0; index < HEAP_CELLS; index++) {
        survivors += marks[index];
        if (!marks[index]) {
            heap[index].next = vacant;
            vacant = &heap[index];
        }
    }
    printf("%ld,%d\n", allocations, survivors);
}

static void set_slot(int slot, struct cell *cell)
{
    stack[slot] = cell;
    heapsim_root(trace, slot, id(cell));
}

/* Puts a value before the list in a slot. */
static void push(int slot, long value, uint32_t site)
{
    if (!vacant)
        collect();
    struct cell *cell = vacant;
    vacant = cell->next;
    allocations++;
    heapsim_new(trace, id(cell), sizeof *cell, site, cell_class);

    *cell = (struct cell){value, stack[slot]};
    heapsim_store(trace, id(cell), offsetof(struct cell, value), sizeof cell->value);
    heapsim_link(trace, id(cell), offsetof(struct cell, next), id(cell->next));
    set_slot(slot, cell);
}

/* Takes the first value off the list in a slot. */
static long pop(int slot)
{
    const struct cell *cell = stack[slot];
    heapsim_load(trace, id(cell), 0, sizeof *cell);
    set_slot(slot, cell->next);
    return cell->value;
}

static void run_program(void)
{
    uint32_t build = heapsim_site(trace, "build");
    uint32_t reverse = heapsim_site(trace, "reverse");
    for (long value = 0; value < LIST_LENGTH; value++)
        push(0, value, build);
    for (int round = 0; round < REVERSALS; round++)
        while (stack[round % 2])
            push(1 - round % 2, pop(round % 2), reverse);
}

int main(int count, char **arguments)
{
    trace = heapsim_open(count > 1 ? arguments[1] : "lists.hst");
    heapsim_note(trace, "source", "lists");
    heapsim_note(trace, "lacks", "instructions frees");
    static const uint32_t pointers[] = {offsetof(struct cell, next)};
    cell_class = heapsim_declare_class(
        trace, &(struct heapsim_class){.pointer_offsets = pointers, .pointer_count = 1});

    run_program();

    int failed = heapsim_finish(trace);
    if (failed)
        fprintf(stderr, "lists: %s\n", heapsim_error(trace));
    heapsim_close(trace);
    return failed ? 1 : 0;
}

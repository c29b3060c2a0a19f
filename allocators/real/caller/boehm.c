/* The calls of libgc. Its objects hold the trace's pointers, and the objects that the program holds
 * are its roots, in place of stacks and globals. */
#include "allocators/real/caller/caller.h"

#include <string.h>

/* Of libgc's GC_EventType. */
enum { COLLECTION_STARTS = 0, RECLAIMING_STARTS = 3, COLLECTION_ENDS = 5 };
enum { NATURAL_ALIGNMENT = 16 };

#define FUNCTIONS(X)                                                                               \
    X(void, init, void)                                                                            \
    X(void, clear_roots, void)                                                                     \
    X(void, gcollect, void)                                                                        \
    X(void, push_all, void *start, void *end)                                                      \
    X(void, set_no_dls, int value)                                                                 \
    X(void, set_max_heap_size, size_t bytes)                                                       \
    X(void, set_max_retries, size_t count)                                                         \
    X(void, set_stackbottom, void *thread, void *const *bottom)                                    \
    X(void, set_push_other_roots, void (*push)(void))                                              \
    X(void, set_on_collection_event, void (*notify)(int event))                                    \
    X(void *, malloc, size_t bytes)                                                                \
    X(void *, malloc_atomic, size_t bytes)                                                         \
    X(int, is_marked, const void *object)                                                          \
    X(size_t, size, const void *object)                                                            \
    X(size_t, get_heap_size, void)                                                                 \
    X(size_t, get_unmapped_bytes, void)                                                            \
    X(size_t, get_free_bytes, void)

#define DECLARE(result, name, ...) static result (*gc_##name)(__VA_ARGS__);
#define FIND(result, name, ...) gc_##name = require("GC_" #name);

FUNCTIONS(DECLARE)

/* roots[places[n].index] = objects[n] and root_numbers[places[n].index] = n, while n has holds. */
static char **roots;
static uint32_t *root_numbers, root_count;
static struct place {
    uint32_t holds, index;
} *places;

/* Every object that no collection has yet left unmarked. */
static char **standing;
static size_t standing_count;

static bool starts_too_large;
static size_t grown_bytes;

static void *require(const char *name)
{
    void *function = find_function(name);
    if (!function)
        give_up("is not libgc 8.2 or later: it defines no %s", name);
    return function;
}

static void push_roots(void)
{
    gc_push_all(roots, roots + root_count);
}

static void hold(uint32_t number)
{
    if (places[number].holds++)
        return;
    places[number].index = root_count;
    root_numbers[root_count] = number;
    roots[root_count++] = objects[number];
}

static void let_go(uint32_t number)
{
    if (--places[number].holds)
        return;
    uint32_t index = places[number].index;
    roots[index] = roots[--root_count];
    root_numbers[index] = root_numbers[root_count];
    places[root_numbers[index]].index = index;
}

static void note_survivors(void)
{
    size_t kept = 0;
    for (size_t index = 0; index < standing_count;) {
        uint64_t marks = 0;
        request(REQUEST_LOOK_AWAY, 0);
        for (uint64_t bit = 1; bit && index < standing_count; bit <<= 1, index++) {
            if (gc_is_marked(standing[index])) {
                standing[kept++] = standing[index];
                marks |= bit;
            }
        }
        note(NOTE_MARKS, marks, 0, 0);
    }
    standing_count = kept;
}

static void note_used_bytes(enum note_kind kind)
{
    request(REQUEST_LOOK_AWAY, 0);
    note(kind, gc_get_heap_size() - gc_get_free_bytes(), 0, 0);
}

static void on_collection_event(int event)
{
    if (event == COLLECTION_STARTS)
        note_used_bytes(NOTE_PAUSE);
    if (event == RECLAIMING_STARTS)
        note_survivors();
    if (event == COLLECTION_ENDS)
        note_used_bytes(NOTE_RESUME);
}

/* A pointer into an object keeps it, so an aligned one is part of a larger, as in GC_memalign. */
static void create(const struct call *call)
{
    size_t padding = call->other > NATURAL_ALIGNMENT ? call->other - 1 : 0;
    char *start = (call->scanned ? gc_malloc : gc_malloc_atomic)(call->amount + padding);
    if (!start || starts_too_large) {
        note(NOTE_PLACED, 0, 0, 0);
        finish();
    }
    size_t lead = -(uintptr_t)start & padding;
    standing[standing_count++] = start;
    objects[call->object] = start + lead;
    if (call->zeroed && !call->scanned)
        memset(start + lead, 0, call->amount);
    request(REQUEST_LOOK_AWAY, 0);
    size_t usable_bytes = gc_size(start) - lead;
    size_t heap_bytes = gc_get_heap_size() + gc_get_unmapped_bytes(); /* as the limit counts it */
    if (heap_bytes > grown_bytes)
        note(NOTE_GROWN, grown_bytes = heap_bytes, 0, 0);
    note(NOTE_PLACED, (uintptr_t)start + lead, usable_bytes, 0);
}

static void perform(const struct call *call)
{
    switch (call->kind) {
    case CALL_ALLOCATE:
        create(call);
        break;
    case CALL_HOLD:
        hold(call->object);
        break;
    case CALL_LET_GO:
        let_go(call->object);
        break;
    default:
        gc_gcollect();
        note(NOTE_RETURNED, 0, 0, 0);
    }
}

performer *start_boehm(size_t heap_bytes, size_t retries)
{
    FUNCTIONS(FIND)
    roots = reserve_table(sizeof *roots);
    root_numbers = reserve_table(sizeof *root_numbers);
    places = reserve_table(sizeof *places);
    standing = reserve_table(sizeof *standing);

    request(REQUEST_WATCH, 0);
    gc_set_no_dls(true);
    gc_set_stackbottom(NULL, &(void *){__builtin_frame_address(0)}); /* or it would read /proc */
    gc_init();
    gc_clear_roots();
    gc_set_push_other_roots(push_roots);
    gc_set_on_collection_event(on_collection_event);
    gc_set_max_heap_size(heap_bytes);
    gc_set_max_retries(retries);
    starts_too_large = gc_get_heap_size() > heap_bytes;
    return perform;
}

/* The calls of a malloc library. */
#include "allocators/real/caller/caller.h"

#include <malloc.h>
#include <string.h>

static void *(*allocate)(size_t bytes);
static void *(*allocate_zeroed)(size_t count, size_t bytes);
static int (*allocate_aligned)(void **object, size_t alignment, size_t bytes);
static void *(*resize)(void *object, size_t bytes);
static void (*release)(void *object);
static size_t (*usable_size)(void *object);

static size_t *usable_bytes; /* by number */

/* The C library's would stand in for it, and hand out objects that this `free` does not know. */
static void require(bool is_defined, const char *name)
{
    if (!is_defined)
        give_up("defines no %s, which this trace calls", name);
}

static void *create(const struct call *call)
{
    if (call->other) {
        void *object;
        require(allocate_aligned, "posix_memalign");
        if (allocate_aligned(&object, call->other, call->amount) != 0)
            return NULL;
        return call->zeroed ? memset(object, 0, call->amount) : object;
    }
    if (!call->zeroed)
        return allocate(call->amount);
    require(allocate_zeroed, "calloc");
    return allocate_zeroed(1, call->amount);
}

static void change_object(const struct call *call)
{
    char **object = &objects[call->object];
    size_t *usable = &usable_bytes[call->object];
    size_t freed = call->kind == CALL_ALLOCATE ? 0 : *usable;
    if (call->kind == CALL_FREE) {
        release(*object);
        note(NOTE_RETURNED, freed, 0, 0);
        return;
    }
    require(call->kind != CALL_RESIZE || resize, "realloc");
    *object = call->kind == CALL_RESIZE ? resize(*object, call->amount) : create(call);
    if (!*object)
        give_up("returned null for %zu bytes", (size_t)call->amount);
    request(REQUEST_LOOK_AWAY, 0);
    *usable = usable_size ? usable_size(*object) : call->amount;
    note(NOTE_PLACED, (uintptr_t)*object, *usable, freed);
}

/* The dynamic loader binds malloc_trim and mallopt to the library's own, or else to glibc's. */
static void perform(const struct call *call)
{
    switch (call->kind) {
    case CALL_TRIM:
        malloc_trim(call->value);
        break;
    case CALL_MALLOPT:
        mallopt((int)call->object, (int)call->other);
        break;
    case CALL_SETTLE:
        break;
    default:
        change_object(call);
        return;
    }
    note(NOTE_RETURNED, 0, 0, 0);
}

performer *start_malloc(void)
{
    allocate = find_function("malloc");
    release = find_function("free");
    if (!allocate || !release)
        give_up("is not a malloc library: it cannot be loaded, or defines no malloc and free");
    allocate_zeroed = find_function("calloc");
    allocate_aligned = find_function("posix_memalign");
    resize = find_function("realloc");
    usable_size = find_function("malloc_usable_size");
    usable_bytes = reserve_table(sizeof *usable_bytes);
    request(REQUEST_WATCH, 0);
    return perform;
}

/* The way into a native copy, and compiled only there: find_class finds that copy's managers. */
#include "sim/native/native.h"

#include "sim/interface/accesses.h"
#include "sim/native/pacer/request.h"
#include "sim/replay/timing.h"

#include <valgrind/callgrind.h>

extern const char priced_code_start[], priced_code_end[]; /* see priced.ld */

void touch_all_natively(char *memory, const uint64_t *windows, const probe *at, const probe *end,
                        uint64_t mask)
{
    for (; at < end; at++)
        touch_natively(memory, probe_address(windows, *at) & mask);
}

static address place_nowhere(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    (void)manager, (void)shape, (void)identity;
    return WORD_BYTES;
}

static void free_nothing(struct manager *manager, address object)
{
    (void)manager, (void)object;
}

static address resize_nothing(struct manager *manager, address object, uint64_t bytes)
{
    (void)manager, (void)bytes;
    return object;
}

static void destroy(struct manager *manager)
{
    g_free(manager);
}

static struct manager *create_idle(const struct manager_setup *setup)
{
    struct manager *manager = g_new(struct manager, 1);
    *manager = (struct manager){.arena = setup->arena,
                                .mutator = setup->mutator,
                                .allocate = place_nowhere,
                                .free = free_nothing,
                                .resize = resize_nothing,
                                .destroy = destroy};
    arena_carve(setup->arena, 1);
    arena_open(setup->arena);
    return manager;
}

struct run_result G_PASTE(replay_natively_, NATIVE_POINTER_BYTES)(const struct tape *tape,
                                                                  const struct run_options *options,
                                                                  bool idle)
{
    struct manager_class idle_class = {"idle", options->type->class->kind, "", create_idle};
    struct manager_type type = *options->type;
    type.class = idle ? &idle_class : find_class(type.class->name);
    type.options = idle ? OPTION_ARRAY(NO_OPTIONS) : type.options;
    struct run_options native = {.type = &type,
                                 .oracle = options->oracle,
                                 .heap_bytes = options->heap_bytes,
                                 .address_mask = idle ? PAGE_BYTES - 1 : UINT64_MAX};
    struct run_result result;
    CALLGRIND_START_INSTRUMENTATION; /* so that calibration need not watch the tape being made */
    VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_PACE, priced_code_start, priced_code_end, start_pause,
                                    end_pause, 0);
    replay_runs(tape, &native, &result, 1);
    return result;
}

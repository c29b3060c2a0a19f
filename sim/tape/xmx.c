#include "sim/tape/xmx.h"

#include "support/bits.h"
#include "support/sizes.h"
#include "traces/source.h"

#define TRY_HEAPS " `heapsim confirm` tries heaps on the real program."

enum {
    MARGIN_PERCENT = 2, /* by which the reachable bytes of two runs may differ */
    /* For the VM's own allocation before the trace and after it, and its threads' buffers. */
    MARGIN_BYTES = 256 << 10,
    NEGLIGIBLE_BYTES = 1 << 20,
    NEGLIGIBLE_PERCENT = 5
};

static uint64_t noted_bytes(const struct tape *tape, const char *key)
{
    return noted_number(tape->notes, key, MAX_OUTSIDE_BYTES);
}

static bool is_noted(const struct tape *tape, const char *key)
{
    g_autofree char *value = find_note(tape->notes, key);
    return value;
}

static bool matters(const struct tape *tape, uint64_t bytes)
{
    return bytes > MAX(NEGLIGIBLE_BYTES, tape_peak(tape, ORACLE_REACH) / 100 * NEGLIGIBLE_PERCENT);
}

/* The JDK refuses a direct buffer without telling the agent, and collects before it does. */
static bool may_have_failed_for_buffers(const struct tape *tape)
{
    return noted_bytes(tape, "exit_status") && is_noted(tape, "explicit_collections") &&
           noted_bytes(tape, "direct_bytes") > noted_bytes(tape, "max_heap_bytes") / 4;
}

static G_GNUC_PRINTF(1, 2) const char *sentence(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

const char *why_no_xmx(const struct tape *tape)
{
    g_autofree char *asker = find_note(tape->notes, "reads_heap_size");
    uint64_t revived = noted_bytes(tape, "revived_bytes");
    if (is_noted(tape, "window") || is_noted(tape, "partial"))
        return "The trace is only a part of the run, and the rest may need a larger "
               "heap." TRY_HEAPS;
    if (!is_noted(tape, "max_heap_bytes"))
        return "No collector ran while this trace was recorded, and it leaves out start-up; record "
               "the program again.";
    if (is_noted(tape, "out_of_memory") || may_have_failed_for_buffers(tape))
        return "The program ran out of memory while it was recorded; record it with a larger -Xmx.";
    if (asker)
        return sentence("The program asks how large its heap is, in %s, so it may need less in a "
                        "smaller one." TRY_HEAPS,
                        asker);
    if (matters(tape, revived))
        return sentence("The program comes back to %s or more that only soft or weak references "
                        "hold, and would do without them in a smaller heap." TRY_HEAPS,
                        format_size(revived).text);
    if (noted_bytes(tape, "finalizer_backlog_bytes") > NEGLIGIBLE_BYTES)
        return "Much of what the program allocates waits for finalizers, so the heap that it needs "
               "turns on a race with their thread." TRY_HEAPS;
    if (is_noted(tape, "direct_buffers_linger"))
        return "Under -XX:+DisableExplicitGC the program's direct buffers are freed only if a "
               "collection happens to come in time." TRY_HEAPS;
    return NULL;
}

struct xmx_needs xmx_needs_of(const struct tape *tape)
{
    return (struct xmx_needs){source_of(tape->notes) == SOURCE_JAVA && !why_no_xmx(tape),
                              tape_peak(tape, ORACLE_REACH), noted_bytes(tape, "warmup_heap_bytes"),
                              noted_bytes(tape, "backlog_bytes") +
                                  noted_bytes(tape, "finalizer_backlog_bytes"),
                              noted_bytes(tape, "direct_bytes")};
}

static const struct vm_heap {
    const char *manager;
    uint64_t survivor_parts; /* the heap over its largest survivor space; 0 if it has none */
    double for_byte;         /* the heap that each byte of objects may take */
} vm_heaps[] = {{"serial", 30, 1}, {"parallel", 9, 9.0 / 7}, {"g1", 0, 1}};

static const struct vm_heap *find_vm_heap(const char *manager)
{
    for (size_t index = 0; index < G_N_ELEMENTS(vm_heaps); index++)
        if (g_str_equal(vm_heaps[index].manager, manager))
            return &vm_heaps[index];
    return NULL;
}

bool has_xmx(const char *manager)
{
    return find_vm_heap(manager);
}

/* The figure for warm-up is Serial's, and already a ceiling. Another collector needs its own
 * minimum, and room for what that figure has over the replay's objects. Direct buffers may take the
 * heap less one survivor space. */
uint64_t least_xmx(struct xmx_needs needs, const char *manager, uint64_t minimum_heap)
{
    const struct vm_heap *vm = find_vm_heap(manager);
    double minimum = MAX((double)minimum_heap, vm->for_byte * (double)needs.reachable_bytes);
    uint64_t unseen = needs.warmup_bytes - MIN(needs.reachable_bytes, needs.warmup_bytes);
    double first =
        vm == vm_heaps ? (double)needs.warmup_bytes : minimum + vm->for_byte * (double)unseen;
    double heap = MAX(minimum * (100 + MARGIN_PERCENT) / 100, first) +
                  vm->for_byte * (double)(MARGIN_BYTES + needs.backlog_bytes);
    uint64_t survivor =
        vm->survivor_parts ? divide_up(needs.direct_bytes, vm->survivor_parts - 1) : 0;
    return align_up(MAX((uint64_t)heap, needs.direct_bytes + survivor), VM_HEAP_GRAIN);
}

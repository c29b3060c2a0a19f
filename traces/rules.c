#include "traces/rules.h"

#include <glib.h>

/* Far above any real trace, and low enough that no sum of costs overflows. */
#define MAX_TOTAL (UINT64_C(1) << 56)

enum { GONE = -1, FEWEST_TO_DROP = 1 << 12 };

static void add_size(struct trace_rules *rules, int64_t bytes)
{
    *(int64_t *)birth_table_add(&rules->sizes, sizeof bytes) = bytes;
}

struct trace_rules trace_rules_start(void)
{
    struct trace_rules rules = {.pointer_bytes = 8};
    add_size(&rules, GONE);
    array_push(rules.class_reaches, 0);
    return rules;
}

void trace_rules_free(struct trace_rules *rules)
{
    birth_table_free(&rules->sizes);
    array_free(rules->class_reaches);
}

static bool is_present(void *context, void *size, uint32_t object, uint32_t index)
{
    (void)context, (void)object, (void)index;
    return *(int64_t *)size != GONE;
}

void trace_rules_retire(struct trace_rules *rules, uint32_t object)
{
    if (size_of_object(rules, object) == GONE)
        return;
    ((int64_t *)rules->sizes.items.items)[birth_table_index(&rules->sizes, object)] = GONE;
    if (++rules->gone >= FEWEST_TO_DROP && rules->gone >= rules->sizes.count / 2) {
        birth_table_filter(&rules->sizes, sizeof(int64_t), is_present, NULL);
        rules->gone = 0;
    }
}

static char *check_object(const struct trace_rules *rules, uint32_t object)
{
    if (!object || object > rules->clock)
        return g_strdup("names an object that was never allocated");
    if (size_of_object(rules, object) == GONE)
        return g_strdup_printf("names the object of allocation %u after its free", object);
    return NULL;
}

static char *check_access(const struct trace_rules *rules, const struct event *event,
                          uint64_t bytes)
{
    char *broken = check_object(rules, event->object);
    if (broken)
        return broken;
    uint64_t size = size_of_object(rules, event->object);
    if (event->offset > size || bytes > size - event->offset)
        return g_strdup_printf("%lu bytes at offset %lu lie outside the object, of %lu bytes",
                               bytes, event->offset, size);
    return NULL;
}

static char *check_field(const struct trace_rules *rules, const struct event *event)
{
    if (event->offset & (rules->pointer_bytes - 1))
        return g_strdup_printf("offset %lu is not aligned to a pointer of %lu bytes", event->offset,
                               rules->pointer_bytes);
    return check_access(rules, event, rules->pointer_bytes);
}

static char *check_target(const struct trace_rules *rules, const struct event *event)
{
    char *broken = event->target ? check_object(rules, event->target) : NULL;
    if (!broken && event->interior && event->interior > size_of_object(rules, event->target))
        return g_strdup_printf("the interior offset %u lies outside the target", event->interior);
    return broken;
}

static char *check_referent(const struct trace_rules *rules, const struct event *event)
{
    if (event->interior == STRONG || event->interior >= STRENGTHS)
        return g_strdup("holds a reference of no known strength");
    char *broken = check_field(rules, event);
    return broken || !event->target ? broken : check_object(rules, event->target);
}

static char *apply_free(struct trace_rules *rules, uint32_t object)
{
    char *broken = check_object(rules, object);
    if (!broken)
        trace_rules_retire(rules, object);
    return broken;
}

static char *add_to_total(uint64_t *total, uint64_t amount, const char *unit)
{
    if (amount > MAX_TOTAL - *total)
        return g_strdup_printf("the trace exceeds the limit of 2^56 %s", unit);
    *total += amount;
    return NULL;
}

static char *apply_new(struct trace_rules *rules, const struct event *event)
{
    if (event->bytes > MAX_OBJECT_BYTES)
        return g_strdup_printf("an object of %lu bytes exceeds the limit of %lu GB", event->bytes,
                               MAX_OBJECT_BYTES >> 30);
    if (event->bytes < rules->header_bytes)
        return g_strdup_printf("an object of %lu bytes cannot include a header of %lu",
                               event->bytes, rules->header_bytes);
    if (rules->clock == MAX_OBJECTS)
        return g_strdup_printf("the trace exceeds the limit of %u objects", MAX_OBJECTS);
    if (event->site > rules->site_count || event->class_number >= rules->class_reaches.count)
        return g_strdup("names a site or class that was never declared");
    if (event->bytes < rules->class_reaches.items[event->class_number])
        return g_strdup_printf("its class has a pointer field outside its %lu bytes", event->bytes);
    add_size(rules, (int64_t)event->bytes);
    rules->clock++;
    return add_to_total(&rules->allocated_bytes, event->bytes, "allocated bytes");
}

static char *apply_layout(struct trace_rules *rules, const struct event *event)
{
    if (event->bytes != 4 && event->bytes != 8)
        return g_strdup_printf("a pointer has 4 or 8 bytes, not %lu", event->bytes);
    if (event->offset > MAX_HEADER_BYTES)
        return g_strdup_printf("the header exceeds the limit of %d bytes", MAX_HEADER_BYTES);
    rules->header_bytes = event->offset;
    rules->pointer_bytes = event->bytes;
    return NULL;
}

static char *apply_class(struct trace_rules *rules, const struct event *event)
{
    const struct object_class *class = event->data;
    if (event->bytes < sizeof *class ||
        event->bytes != sizeof *class + class->pointer_count * sizeof(uint32_t) ||
        class->zeroed > 1)
        return g_strdup("holds a malformed class");
    if (class->alignment & (class->alignment - 1) || class->alignment > MAX_ALIGNMENT)
        return g_strdup_printf("an alignment is a power of two up to 1 GB, not %u",
                               class->alignment);

    uint64_t reach = 0;
    uint32_t offsets = class->pointer_count + (class->pointer_array != NO_POINTER_ARRAY);
    for (uint32_t index = 0; index < offsets; index++) {
        bool is_field = index < class->pointer_count;
        uint64_t offset = is_field ? class->pointer_offsets[index] : class->pointer_array;
        if (offset < reach || offset % rules->pointer_bytes)
            return g_strdup_printf("pointer offset %lu is out of order or not aligned", offset);
        reach = offset + (is_field ? rules->pointer_bytes : 0);
    }
    array_push(rules->class_reaches, reach);
    return NULL;
}

static char *check_text(const struct event *event)
{
    if (event->bytes > MAX_TEXT_BYTES)
        return g_strdup_printf("a name exceeds the limit of %d bytes", MAX_TEXT_BYTES);
    const char *text = event->data;
    for (uint64_t index = 0; index < event->bytes; index++)
        if (g_ascii_iscntrl(text[index]) && text[index] != '\t')
            return g_strdup("a name holds a control character");
    return event->bytes ? NULL : g_strdup("a name is empty");
}

static char *check_outside(const struct event *event)
{
    if (event->offset > MAX_OUTSIDE_BYTES || event->bytes > MAX_OUTSIDE_BYTES - event->offset)
        return g_strdup_printf("the memory outside the heap exceeds the limit of %lu GB",
                               MAX_OUTSIDE_BYTES >> 30);
    return NULL;
}

static char *check_counts(const struct event *event, size_t bytes)
{
    if (event->bytes != bytes)
        return g_strdup("holds the wrong number of counts");
    for (size_t index = 0; index < bytes / sizeof(uint64_t); index++)
        if (((const uint64_t *)event->data)[index] > MAX_SAMPLED_COUNT)
            return g_strdup("a count exceeds the limit of 2^48");
    return NULL;
}

/* No rate may be so high that the cycles of a trace's work overflow. */
static char *check_sample(const struct event *event)
{
    enum { MOST_AN_INSTRUCTION = 4096 };
    char *broken = check_counts(event, sizeof(struct core_sample));
    const struct core_sample *sample = event->data;
    if (!broken && !sample->instructions)
        return g_strdup("a sample has at least one instruction");
    for (size_t index = 0; !broken && index < SAMPLE_FIELDS; index++)
        if (((const uint64_t *)sample)[index] > MOST_AN_INSTRUCTION * sample->instructions)
            return g_strdup_printf("a sample's count exceeds the limit of %d an instruction",
                                   MOST_AN_INSTRUCTION);
    return broken;
}

static char *apply_kernel_work(struct trace_rules *rules, const struct event *event)
{
    char *broken = check_counts(event, sizeof(struct kernel_work));
    for (size_t index = 0; !broken && index < event->bytes / sizeof(uint64_t); index++)
        broken = add_to_total(&rules->kernel_counts, ((const uint64_t *)event->data)[index],
                              "counts of the kernel's work");
    return broken;
}

char *trace_rules_apply(struct trace_rules *rules, const struct event *event)
{
    bool first = !rules->started;
    rules->started = true;
    char *broken;
    switch (event->kind) {
    case EVENT_LOAD:
    case EVENT_STORE:
    case EVENT_DISCARD:
        return check_access(rules, event, event->bytes);
    case EVENT_LINK:
        broken = check_field(rules, event);
        return broken ? broken : check_target(rules, event);
    case EVENT_REFER:
        return check_referent(rules, event);
    case EVENT_ROOT:
        return check_target(rules, event);
    case EVENT_USE:
        return check_object(rules, event->object);
    case EVENT_FORGET:
        return check_field(rules, event);
    case EVENT_FREE:
        return apply_free(rules, event->object);
    case EVENT_NEW:
        return apply_new(rules, event);
    case EVENT_REALLOC:
        broken = apply_free(rules, event->target);
        return broken ? broken : apply_new(rules, event);
    case EVENT_WORK:
        return add_to_total(&rules->instructions, event->number, "instructions");
    case EVENT_BEGIN:
        broken = rules->begun ? g_strdup("a trace has at most one 'begin', and none after a 'fork'")
                              : NULL;
        rules->begun = true;
        return broken;
    case EVENT_FORK:
        rules->begun = true;
        return NULL;
    case EVENT_WAIT:
        return add_to_total(&rules->nanoseconds, event->number, "nanoseconds");
    case EVENT_MALLOPT:
        return (event->offset | event->bytes) >> 32 ? g_strdup("holds a malformed mallopt") : NULL;
    case EVENT_TOUCH:
        rules->outside_bytes = MAX(rules->outside_bytes, event->offset + event->bytes);
        [[fallthrough]];
    case EVENT_RELEASE:
        return check_outside(event);
    case EVENT_MISS:
        return event->offset < rules->outside_bytes
                   ? NULL
                   : g_strdup("a 'miss' lies beyond all memory that a 'touch' has named");
    case EVENT_SAMPLE:
        return check_sample(event);
    case EVENT_KERNEL:
        return apply_kernel_work(rules, event);
    case EVENT_LAYOUT:
        return first ? apply_layout(rules, event) : g_strdup("'layout' must come first");
    case EVENT_SITE:
        rules->site_count++;
        return check_text(event);
    case EVENT_CLASS:
        return apply_class(rules, event);
    case EVENT_NOTE:
        return check_text(event);
    default:
        return NULL;
    }
}

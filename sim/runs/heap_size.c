#include "sim/runs/heap_size.h"

#include "support/fail.h"
#include "support/sizes.h"

#include <math.h>

enum { MOST_MULTIPLE = 1000, MOST_SIZES = 10000 };

static const char *const unit_names[] = {[HEAP_MINIMA] = "x", [HEAP_PEAKS] = "live"};

static bool read_multiple(const char *text, const char *unit, double *amount)
{
    const char *rest = scan_decimal(text, amount);
    return rest && g_ascii_strcasecmp(rest, unit) == 0 && *amount > 0 && *amount <= MOST_MULTIPLE;
}

struct heap_size parse_heap_size(const char *text)
{
    g_autofree char *word = g_strstrip(g_strdup(text));
    struct heap_size size;
    uint64_t bytes;
    if (parse_size(word, &bytes) && bytes)
        return (struct heap_size){HEAP_BYTES, (double)bytes};
    for (size.unit = HEAP_MINIMA; size.unit <= HEAP_PEAKS; size.unit++)
        if (read_multiple(word, unit_names[size.unit], &size.amount))
            return size;
    fail_usage(
        "'%s' is not a heap size; write 64M, 2.5x or 2.5live (above 0, and up to 8192T or %dx)",
        text, MOST_MULTIPLE);
}

static void add_size(GArray *sizes, struct heap_size size)
{
    if (size.unit != HEAP_BYTES) /* so that 1 + 3 x 0.1 is 1.3 */
        size.amount = round(size.amount * 1e6) / 1e6;
    for (guint index = 0; index < sizes->len; index++) {
        struct heap_size known = g_array_index(sizes, struct heap_size, index);
        if (known.unit == size.unit && known.amount == size.amount)
            return;
    }
    g_array_append_val(sizes, size);
}

static void add_range(GArray *sizes, const char *text, char **parts)
{
    if (g_strv_length(parts) != 3)
        fail_usage("'%s' is not a range; write FROM:TO:STEP, such as 1x:4x:0.25", text);
    struct heap_size from = parse_heap_size(parts[0]);
    struct heap_size to = parse_heap_size(parts[1]);
    struct heap_size step = {from.unit};
    if (from.unit == HEAP_BYTES || !read_multiple(g_strstrip(parts[2]), "", &step.amount))
        step = parse_heap_size(parts[2]);
    if (to.unit != from.unit || step.unit != from.unit || to.amount < from.amount)
        fail_usage("the range '%s' must go up, in one kind of unit", text);
    double steps = floor((to.amount - from.amount) / step.amount + 1e-9);
    if (steps + sizes->len >= MOST_SIZES)
        fail_usage("the range '%s' exceeds the limit of %d heap sizes", text, MOST_SIZES);
    for (int index = 0; index <= (int)steps; index++)
        add_size(sizes, (struct heap_size){from.unit, from.amount + index * step.amount});
}

GArray *parse_heap_sizes(const char *text)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(struct heap_size));
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, ":", -1);
        if (g_strv_length(parts) > 1)
            add_range(sizes, *item, parts);
        else
            add_size(sizes, parse_heap_size(*item));
    }
    if (!sizes->len)
        fail_usage("the list of heap sizes is empty");
    return sizes;
}

char *heap_size_label(struct heap_size size)
{
    if (size.unit != HEAP_BYTES)
        return g_strdup_printf("%.10g%s", size.amount, unit_names[size.unit]);
    return spell_size((uint64_t)size.amount);
}

uint64_t heap_size_bytes(struct heap_size size, const struct tape *tape, uint64_t minimum)
{
    uint64_t unit = size.unit == HEAP_MINIMA ? minimum : tape_peak(tape, ORACLE_REACH);
    return llround(size.amount * (size.unit == HEAP_BYTES ? 1 : (double)unit));
}

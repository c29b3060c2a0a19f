#include "sim/runs/prices.h"

#include <glib.h>

static double price_of(const char *manager, const char *name)
{
    const struct price *price = calibrated_prices;
    while (price->manager &&
           !(g_str_equal(price->manager, manager) && g_strcmp0(price->name, name) == 0))
        price++;
    return price->value;
}

#define LOOK_UP_COUNTS(count)                                                                      \
    samples[BETWEEN_PAUSES].count = (uint64_t)price_of(manager, "between_" #count);                \
    samples[IN_PAUSES].count = (uint64_t)price_of(manager, "paused_" #count);

static void look_up_samples(const char *manager, struct core_sample samples[ACTIVITIES])
{
    SAMPLE_COUNTS(LOOK_UP_COUNTS)
}

/* A real library's own instructions are counted, but the replay copies for it where a realloc's old
 * object lives on. msexplicit makes that copy and no other, so its calibration measures it. */
void look_up_prices(struct manager_type *type)
{
    const struct manager_class *class = type->class;
    double *prices = type->prices;
    look_up_samples(class->name, type->samples);
    for (unsigned operation = 0; operation < OPERATION_COUNT; operation++)
        prices[operation] = price_of(class->name, operation_name(class, operation));
    prices[OPERATION_MEASURED] = 1;
    if (class->edition)
        prices[OPERATION_COPY_WORD] = price_of("msexplicit", "COPY_WORD");
}

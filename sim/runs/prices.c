#include "sim/runs/prices.h"

#include <glib.h>

static double price_of(const char *manager, const char *operation)
{
    const struct price *price = calibrated_prices;
    while (price->manager &&
           !(g_str_equal(price->manager, manager) && g_strcmp0(price->operation, operation) == 0))
        price++;
    return price->instructions;
}

/* A real library's own instructions are counted, but the replay copies for it where a realloc's old
 * object lives on. msexplicit makes that copy and no other, so its calibration measures it. */
void look_up_prices(const struct manager_class *class, double prices[OPERATION_COUNT])
{
    for (unsigned operation = 0; operation < OPERATION_COUNT; operation++)
        prices[operation] = price_of(class->name, operation_name(class, operation));
    if (class->edition) {
        prices[OPERATION_MEASURED] = 1;
        prices[OPERATION_COPY_WORD] = price_of("msexplicit", "COPY_WORD");
    }
}

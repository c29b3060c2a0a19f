#include "sim/runs/prices.h"

#include <glib.h>

void look_up_prices(const struct manager_class *class, double prices[OPERATION_COUNT])
{
    prices[OPERATION_MEASURED] = 1;
    for (const struct price *price = calibrated_prices; price->manager; price++) {
        if (!g_str_equal(price->manager, class->name))
            continue;
        for (unsigned operation = 0; operation < OPERATION_COUNT; operation++)
            if (g_strcmp0(operation_name(class, operation), price->operation) == 0)
                prices[operation] = price->instructions;
    }
}

#include "sim/interface/options.h"

#include <string.h>

uint64_t option_value(struct choices choices, const char *key, uint64_t otherwise)
{
    for (size_t index = 0; choices.options[index].key; index++)
        if (strcmp(choices.options[index].key, key) == 0)
            return choices.chosen[index];
    return otherwise;
}

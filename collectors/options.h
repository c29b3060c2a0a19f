/* A manager's options, read by key, so that a space finds its own in any plan's list.
 *
 * A list of options is a macro that calls X(default, fields of struct manager_option) for each. */
#ifndef COLLECTORS_OPTIONS_H
#define COLLECTORS_OPTIONS_H

#include "sim/interface/manager.h"

#define OPTION_ENTRY(usual, ...) {__VA_ARGS__},
#define OPTION_DEFAULT(usual, ...) usual,
#define NO_OPTIONS(X)

struct choices {
    const struct manager_option *options; /* null, or ends with a null key */
    const uint64_t *chosen;
};

static inline struct choices choices_of(const struct manager_type *type)
{
    return (struct choices){type->options, type->chosen};
}

/* The option's number or the index of its choice; `otherwise` if the manager has no such option. */
uint64_t option_value(struct choices choices, const char *key, uint64_t otherwise);

#endif

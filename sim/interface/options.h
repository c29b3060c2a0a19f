/* A manager's options. They are read by key, so that a space finds its own in any plan's list.
 *
 * A list of options is a macro that calls X(default, fields of struct manager_option) for each. */
#ifndef SIM_INTERFACE_OPTIONS_H
#define SIM_INTERFACE_OPTIONS_H

#include <stdint.h>

enum { MAX_OPTIONS = 32, MAX_CHOICES = 10 };

/* Written after a manager's name, as in rc:bits=3. With no choices it is a whole number. */
struct manager_option {
    const char *key;
    const char *choices[MAX_CHOICES]; /* end with null */
    uint64_t least, most;
    bool is_size;   /* it may have a unit */
    uint64_t usual; /* its default: a number, or the index of a choice */
};

/* The default of a real library's option, which leaves it as the library has it. */
#define NOT_SET UINT64_MAX

/* Makes an array, which ends with a null key, of a list of options. */
#define OPTION_ARRAY(OPTIONS) ((const struct manager_option[]){OPTIONS(OPTION_ENTRY){0}})
#define OPTION_ENTRY(value, ...) {__VA_ARGS__, .usual = (value)},
#define NO_OPTIONS(X)

/* Options, which end with a null key, and what is chosen for each. */
struct choices {
    const struct manager_option *options;
    const uint64_t *chosen;
};

/* The option's number or the index of its choice; `otherwise` if the manager has no such option. */
uint64_t option_value(struct choices choices, const char *key, uint64_t otherwise);

/* The choices of `sizing`, which every collector takes. */
enum sizing_rule { SIZING_FIXED, SIZING_JIKES, SIZING_MEMBALANCER };

#endif

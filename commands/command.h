/* What the commands share: their table entry and option parsing. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include <glib.h>

/* Exactly one of the three variables is set. */
struct command_option {
    const char *name; /* null ends a list */
    char letter;      /* may be 0 */
    const char *value, *help;
    char **text;
    int *number;
    gboolean *flag;
};

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *examples;
    int fewest_operands;
    int most_operands;
    gboolean runs_a_program; /* options end at the first operand */
    const struct command_option *options;
    int (*run)(char **operands); /* null-terminated; returns the exit status */
};

extern const struct command record_command, import_command, dump_command, info_command,
    oracle_command, run_command, sweep_command, report_command, cache_command, counts_command,
    list_command;

#define TEXT_OPTION(name, letter, variable, value, help)                                           \
    {                                                                                              \
        name, letter, value, help, .text = (variable)                                              \
    }
#define NUMBER_OPTION(name, letter, variable, help)                                                \
    {                                                                                              \
        name, letter, "N", help, .number = (variable)                                              \
    }
#define FLAG_OPTION(name, variable, help)                                                          \
    {                                                                                              \
        name, 0, NULL, help, .flag = (variable)                                                    \
    }
#define JSON_OPTION(variable) FLAG_OPTION("json", variable, "Print JSON")

#define DEFAULT_MACHINE "g5"
#define MACHINE_OPTION(variable)                                                                   \
    TEXT_OPTION("machine", 0, variable, "NAME|FILE",                                               \
                "g5 (default), modern, host, or a machine file")

#endif

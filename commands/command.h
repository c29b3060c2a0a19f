/* What the commands share: their table entry and option parsing. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include <glib.h>

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *examples;
    int fewest_operands;
    int most_operands;
    gboolean runs_a_program; /* options end at the first operand */
    const GOptionEntry *options;
    int (*run)(char **operands); /* null-terminated; returns the exit status */
};

extern const struct command record_command, import_command, dump_command, info_command,
    oracle_command, run_command, sweep_command, report_command, cache_command, counts_command,
    list_command;

/* Text options are raw bytes, so that paths survive any locale. */
#define TEXT_OPTION(name, letter, variable, value, help)                                           \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, value                              \
    }
#define NUMBER_OPTION(name, letter, variable, help)                                                \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_INT, variable, help, "N"                                     \
    }
#define FLAG_OPTION(name, variable, help)                                                          \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL                                        \
    }

#define JSON_OPTION(variable) FLAG_OPTION("json", variable, "Print JSON")

#define DEFAULT_MACHINE "g5"
#define MACHINE_OPTION(variable)                                                                   \
    TEXT_OPTION("machine", 0, variable, "NAME|FILE",                                               \
                "g5 (default), modern, host, or a machine file")

#endif

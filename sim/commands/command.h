/* How a command declares itself and its options. Parsing, help, the manual page and completion all
 * work from this. */
#ifndef SIM_COMMANDS_COMMAND_H
#define SIM_COMMANDS_COMMAND_H

#include <glib.h>

/* Exactly one of the four variables is set. */
struct command_option {
    const char *name; /* null ends a list */
    char letter;      /* may be 0 */
    const char *value, *help;
    char **text;
    int *number;
    gboolean *flag;
    GPtrArray **words; /* each use adds some, split as a shell would; null until then */
};

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *examples;
    int fewest_operands;
    int most_operands;
    gboolean runs_a_program; /* options end at the first operand */
    char ***program;         /* if not null, takes what follows "--", in place of the operands */
    const struct command_option *options;
    int (*run)(char **operands); /* null-terminated; returns the exit status */
};

extern const struct command study_command, record_command, import_command, dump_command,
    info_command, oracle_command, run_command, sweep_command, sweep_task_command, report_command,
    confirm_command, compare_command, stats_command, machine_command, cache_command, cached_command,
    counts_command, list_command, manual_command, completion_command;

/* Those that users see. Ends with null. */
extern const struct command *const commands[];

#define PURPOSE "Record a program once, then replay it against allocators and garbage collectors"

#define FOR_EACH_OPTION(option, command)                                                           \
    for (const struct command_option *(option) = (command)->options; (option) && (option)->name;   \
         (option)++)

#define TEXT_OPTION(name, letter, variable, value, help)                                           \
    {name, letter, value, help, .text = (variable)}
#define NUMBER_OPTION(name, letter, variable, help) {name, letter, "N", help, .number = (variable)}
#define FLAG_OPTION(name, variable, help) {name, 0, NULL, help, .flag = (variable)}
#define WORDS_OPTION(name, variable, value, help) {name, 0, value, help, .words = (variable)}
#define JSON_OPTION(variable) FLAG_OPTION("json", variable, "Print JSON")
#define EXACT_OPTION(variable)                                                                     \
    FLAG_OPTION("exact", variable, "Simulate every access, even of a long trace")

#define DEFAULT_MACHINE "g5"
#define MACHINE_OPTION(variable)                                                                   \
    TEXT_OPTION("machine", 0, variable, "NAME|FILE",                                               \
                "g5 (default), modern, host, or a machine file")

#endif

#include "sim/commands/help.h"

#include <stdio.h>

void print_overview(void)
{
    puts("Usage: heapsim COMMAND [OPTION...]\n\n" PURPOSE ".\n");
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-10s %s\n", (*command)->name, (*command)->summary);
    printf("\nExamples:\n%s\n", study_command.examples);
    puts("\n'heapsim COMMAND --help' shows options and examples; 'heapsim --version' the version.");
}

void print_help(const struct command *command)
{
    printf("Usage: heapsim %s %s\n\n%s.\n\n", command->name, command->operands, command->summary);
    FOR_EACH_OPTION(option, command)
    {
        g_autofree char *form = g_strjoin(" ", option->name, option->value, NULL);
        printf("  %3s --%-18s %s\n", option->letter ? (char[]){'-', option->letter, ',', 0} : "",
               form, option->help);
    }
    printf("%sExamples:\n%s\n", command->options ? "\n" : "", command->examples);
}

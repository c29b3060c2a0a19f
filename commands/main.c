/* Picks the command, parses its options, and checks that its output arrived. */
#include "commands/command.h"
#include "support/fail.h"
#include "support/files.h"

#include <getopt.h>
#include <stdbool.h>

static const struct command *const commands[] = {
    &record_command, &import_command, &info_command,   &oracle_command, &dump_command, &run_command,
    &sweep_command,  &report_command, &counts_command, &cache_command,  &list_command,
};

static void print_overview(void)
{
    puts("Usage: heapsim COMMAND [OPTION...]\n\n"
         "Record a program once, then replay it against allocators and garbage collectors.\n");
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++)
        printf("  %-8s %s\n", commands[index]->name, commands[index]->summary);
    puts("\n'heapsim COMMAND --help' shows options and examples; 'heapsim --version' the version.");
}

static const struct command *find_command(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++)
        if (g_str_equal(commands[index]->name, name))
            return commands[index];
    fail_usage("unknown command '%s'; 'heapsim --help' names the commands", name);
}

static void print_help(const struct command *command)
{
    printf("Usage: heapsim %s %s\n\n%s.\n\n", command->name, command->operands, command->summary);
    for (const struct command_option *option = command->options; option && option->name; option++) {
        g_autofree char *form = g_strjoin(" ", option->name, option->value, NULL);
        printf("  %3s --%-18s %s\n", option->letter ? (char[]){'-', option->letter, ',', 0} : "",
               form, option->help);
    }
    printf("%sExamples:\n%s\n", command->options ? "\n" : "", command->examples);
}

static void set_option(const struct command_option *option, char *value)
{
    gint64 number = 0;
    if (option->number && !g_ascii_string_to_signed(value, 10, -INT_MAX, INT_MAX, &number, NULL))
        fail_usage("--%s takes a whole number, not '%s'", option->name, value);
    if (option->number)
        *option->number = (int)number;
    else if (option->text)
        *option->text = value;
    else
        *option->flag = TRUE;
}

/* Leaves the operands from `optind` on. Returns false if help was asked for. */
static bool parse_options(const struct command *command, int count, char **arguments)
{
    enum { MOST_OPTIONS = 32, FIRST_CODE = 256 };
    struct option table[MOST_OPTIONS] = {{"help", no_argument, NULL, 'h'}};
    g_autoptr(GString) letters = g_string_new(command->runs_a_program ? "+h" : "h");
    for (int index = 0; command->options && command->options[index].name; index++) {
        const struct command_option *option = &command->options[index];
        table[index + 1] = (struct option){option->name, option->value != NULL, NULL,
                                           option->letter ? option->letter : FIRST_CODE + index};
        if (option->letter)
            g_string_append_printf(letters, "%c:", option->letter);
    }
    for (int code; (code = getopt_long(count, arguments, letters->str, table, NULL)) != -1;) {
        if (code == '?')
            exit(STATUS_USAGE); /* getopt has said why */
        if (code == 'h')
            return false;
        for (int index = 1; table[index].name; index++)
            if (table[index].val == code)
                set_option(&command->options[index - 1], optarg);
    }
    return true;
}

static int run(const struct command *command, int count, char **arguments)
{
    arguments[0] = "heapsim"; /* getopt starts its messages with it */
    if (!parse_options(command, count, arguments)) {
        print_help(command);
        return STATUS_DONE;
    }
    if (count - optind < command->fewest_operands || count - optind > command->most_operands)
        fail_usage("usage: heapsim %s %s; add --help for more", command->name, command->operands);
    return command->run(arguments + optind);
}

int main(int count, char **arguments)
{
    if (count < 2)
        fail_usage("no command given; 'heapsim --help' names the commands");

    int status = STATUS_DONE;
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, arguments[1]))
        print_overview();
    else if (g_str_equal(arguments[1], "--version"))
        puts("heapsim " HEAPSIM_VERSION);
    else
        status = run(find_command(arguments[1]), count - 1, arguments + 1);
    output_flush(&(struct output){.stream = stdout, .path = "standard output"});
    return status;
}

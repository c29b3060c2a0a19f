/* Picks the command, parses its options, and checks that its output arrived. */
#include "commands/command.h"
#include "support/fail.h"
#include "support/files.h"

#include <locale.h>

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

static int run(const struct command *command, int count, char **arguments)
{
    g_autofree char *program = g_strconcat("heapsim ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    g_option_context_set_strict_posix(context, command->runs_a_program);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);

    GError *error = NULL;
    if (!g_option_context_parse(context, &count, &arguments, &error))
        fail_usage("%s; see '%s --help'", error->message, program);
    int first = count > 1 && g_str_equal(arguments[1], "--") ? 2 : 1;
    if (count - first < command->fewest_operands || count - first > command->most_operands)
        fail_usage("usage: %s %s; see '%s --help'", program, command->operands, program);
    arguments[count] = NULL;
    return command->run(arguments + first);
}

int main(int count, char **arguments)
{
    /* GLib turns its help into the locale's charset, which is ASCII unless it is told. */
    setlocale(LC_CTYPE, "");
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

/* Picks the command, parses its options, and checks that its output arrived. */
#include "sim/commands/command.h"
#include "sim/commands/help.h"
#include "support/fail.h"
#include "support/files.h"
#include "support/shortage.h"

#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <unistd.h>

const struct command *const commands[] = {
    &study_command,   &record_command, &import_command, &info_command,       &oracle_command,
    &dump_command,    &run_command,    &sweep_command,  &report_command,     &confirm_command,
    &compare_command, &stats_command,  &counts_command, &machine_command,    &cache_command,
    &cached_command,  &list_command,   &manual_command, &completion_command, NULL,
};

static const struct command *find_command(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (g_str_equal((*command)->name, name))
            return *command;
    if (g_str_equal(name, sweep_task_command.name))
        return &sweep_task_command;
    fail_usage("unknown command '%s'; 'heapsim --help' names the commands", name);
}

static void add_words(const struct command_option *option, const char *value)
{
    g_autofree char **words = NULL;
    GError *error = NULL;
    if (!g_shell_parse_argv(value, NULL, &words, &error))
        fail_usage("--%s: %s", option->name, error->message);
    if (!*option->words)
        *option->words = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(*option->words, *word);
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
    else if (option->words)
        add_words(option, value);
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

/* Returns how many arguments come before the program. */
static int split_off_program(char ***program, int count, char **arguments)
{
    for (int index = 1; index < count; index++) {
        if (g_str_equal(arguments[index], "--")) {
            arguments[index] = NULL;
            *program = arguments + index + 1;
            return index;
        }
    }
    return count;
}

static int run(const struct command *command, int count, char **arguments)
{
    arguments[0] = "heapsim"; /* getopt starts its messages with it */
    if (command->program)
        count = split_off_program(command->program, count, arguments);
    if (!parse_options(command, count, arguments)) {
        print_help(command);
        return STATUS_DONE;
    }
    if (count - optind < command->fewest_operands || count - optind > command->most_operands)
        fail_usage("usage: heapsim %s %s; add --help for more", command->name, command->operands);
    return command->run(arguments + optind);
}

static void do_nothing(int number)
{
    (void)number;
}

/* A file that heapsim writes would otherwise take a closed stream's number, and its messages. Each
 * placeholder opens the wrong way, so the stream still fails, and a child finds it closed. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int main(int count, char **arguments)
{
    /* A file-size limit is then an error like a full disk. SIG_IGN would pass to a child. */
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
    fail_when_libraries_lack_memory();
    fill_closed_streams();
    if (count < 2)
        fail_usage("no command given; 'heapsim --help' names the commands");

    int status = STATUS_DONE;
    if (g_str_equal(arguments[1], "help") && count > 2)
        print_help(find_command(arguments[2]));
    else if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, arguments[1]))
        print_overview();
    else if (g_str_equal(arguments[1], "--version"))
        puts("heapsim " HEAPSIM_VERSION);
    else
        status = run(find_command(arguments[1]), count - 1, arguments + 1);
    output_flush(&(struct output){.stream = stdout, .path = "standard output"});
    return status;
}

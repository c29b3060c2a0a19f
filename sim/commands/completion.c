/* Completion for bash, made from the tables of commands, managers, machines and formats. */
#include "sim/commands/command.h"
#include "sim/machine/settings.h"
#include "sim/runs/managers.h"
#include "support/fail.h"
#include "traces/read.h"

/* It needs nothing from the bash-completion package. Bash splits --name=value into three words.
 * The option `filenames` quotes a file's name, and marks a folder. */
static const char script[] =
    "_heapsim_files() {\n"
    "    compopt -o filenames\n"
    "    mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen \"$1\" -- \"$word\")\n"
    "}\n"
    "_heapsim_names() {\n"
    "    local before=${word%\"${word##*,}\"}\n"
    "    mapfile -t COMPREPLY < <(compgen -P \"$before\" -W \"$1\" -- \"${word##*,}\")\n"
    "}\n"
    "_heapsim() {\n"
    "    local word=$2 command=${COMP_WORDS[1]} option=${COMP_WORDS[COMP_CWORD - 1]} index\n"
    "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    ((COMP_CWORD == 1)) && command=help\n"
    "    COMPREPLY=()\n"
    "    for ((index = 2; index < COMP_CWORD; index++)); do\n"
    "        [[ ${COMP_WORDS[index]} == -- ]] || continue\n"
    "        if ((index + 1 == COMP_CWORD)); then _heapsim_files -c; else _heapsim_files -f; fi\n"
    "        return\n"
    "    done\n"
    "    _heapsim_cases\n"
    "}\n"
    "complete -F _heapsim heapsim";

/* An option's name says what it takes, in every command. */
static char *names_taken_by(const char *option)
{
    GString *names = g_string_new("");
    if (g_str_has_prefix(option, "manager"))
        for (const struct manager_class *const *class = manager_classes(); *class; class++)
            g_string_append_printf(names, " %s", (*class)->name);
    if (g_str_has_prefix(option, "oracle"))
        for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
            g_string_append_printf(names, " %s", oracle_names[oracle]);
    if (g_str_equal(option, "machine"))
        for (const struct machine_preset *preset = machine_presets; preset->name; preset++)
            g_string_append_printf(names, " %s", preset->name);
    if (g_str_equal(option, "format"))
        for (const struct trace_format *format = trace_formats; format->name; format++)
            g_string_append_printf(names, " %s", format->name);
    return g_strchug(g_string_free(names, FALSE));
}

/* Ends a case. `usage` is a value or the operands, as --help shows them. */
static void print_files_for(const char *usage)
{
    if (strstr(usage, "FILE") || strstr(usage, "TRACE"))
        fputs(" _heapsim_files -f", stdout);
    else if (strstr(usage, "DIR"))
        fputs(" _heapsim_files -d", stdout);
    puts(" ;;");
}

static void print_value_case(const struct command *command, const struct command_option *option)
{
    printf("    '%s --%s '*", command->name, option->name);
    if (option->letter)
        printf(" | '%s -%c '*", command->name, option->letter);
    g_autofree char *names = names_taken_by(option->name);
    printf(*names ? ") _heapsim_names '%s';" : ")", names);
    print_files_for(option->value);
}

static void print_cases(const struct command *command)
{
    g_autoptr(GString) options = g_string_new("--help");
    FOR_EACH_OPTION(option, command)
    {
        g_string_append_printf(options, " --%s", option->name);
        if (option->value)
            print_value_case(command, option);
    }
    printf("    '%s '*' -'*) _heapsim_names '%s' ;;\n", command->name, options->str);
    printf("    '%s '*)", command->name);
    print_files_for(command->operands);
}

static int completion(char **operands)
{
    (void)operands;
    puts("# Completion for bash, written by 'heapsim completion'.\n"
         "_heapsim_cases() {\n"
         "    case \"$command $option $word\" in");
    fputs("    'help '*) _heapsim_names '--help --version", stdout);
    for (const struct command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("' ;;");
    for (const struct command *const *command = commands; *command; command++)
        print_cases(*command);
    puts("    esac\n}");
    puts(script);
    return STATUS_DONE;
}

const struct command completion_command = {
    .name = "completion",
    .operands = "",
    .summary = "Print the completion script for bash",
    .examples = "  source <(heapsim completion)",
    .run = completion,
};

/* The manual page, in roff, made from the tables of commands, managers, machines and formats. */
#include "sim/commands/command.h"
#include "sim/machine/settings.h"
#include "sim/runs/managers.h"
#include "support/fail.h"
#include "traces/read.h"

static const char *const environment[][2] = {
    {"HEAPSIM_CACHE", "The folder for tapes and minimum heaps, which can be deleted at any time "
                      "(default: heapsim in $XDG_CACHE_HOME or ~/.cache)"},
    {"HEAPSIM_PYTHON", "The Python that draws the report; it needs matplotlib"},
    {"TMPDIR", "Where temporary files go"},
};

static const char *const statuses[] = {
    [STATUS_DONE] = "Done",
    [STATUS_FAILURE] = "Bad input, or a failure",
    [STATUS_USAGE] = "Bad usage",
    [STATUS_HEAP_TOO_SMALL] = "The simulated heap is too small",
    [STATUS_OVER_LIMIT] = "A change is over a limit that compare was given",
};

/* No line is taken for a request, a long list may break at its commas, and what a reader might
 * paste into a shell stays ASCII. */
static void print_text(const char *text)
{
    static const char special[] = "\\-'`~^,\n";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(ti", "\\(ha", ",\\:",  "\n\\&"};
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        fputs(found ? escapes[found - special] : (char[]){*text, 0}, stdout);
    }
    putchar('\n');
}

static void print_bold(const char *text)
{
    fputs(".B\n", stdout);
    print_text(text);
}

static void print_entry(const char *term, const char *meaning)
{
    puts(".TP");
    print_bold(term);
    print_text(meaning);
}

static void print_command(const struct command *command)
{
    g_autofree char *usage = g_strjoin(" ", "heapsim", command->name, command->operands, NULL);
    printf(".SS %s\n", command->name);
    print_bold(usage);
    puts(".PP");
    print_text(command->summary);
    FOR_EACH_OPTION(option, command)
    {
        g_autofree char *term = g_strdup_printf(
            "%s--%s %s", option->letter ? (char[]){'-', option->letter, ',', ' ', 0} : "",
            option->name, option->value ? option->value : "");
        print_entry(g_strchomp(term), option->help);
    }
    puts(".PP\nExamples:\n.EX");
    print_text(command->examples);
    puts(".EE");
}

static void print_names(void)
{
    puts(".SH MANAGERS");
    print_text("'heapsim list' also names their options, which are written NAME:KEY=VALUE.");
    for (const struct manager_class *const *class = manager_classes(); *class; class++) {
        g_autofree char *meaning =
            g_strjoin(": ", kind_name((*class)->kind), (*class)->summary, NULL);
        print_entry((*class)->name, meaning);
    }
    puts(".SH MACHINES");
    for (const struct machine_preset *preset = machine_presets; preset->name; preset++)
        print_entry(preset->name, preset->summary);
    puts(".SH TRACE FORMATS");
    for (const struct trace_format *format = trace_formats; format->name; format++)
        print_entry(format->name, format->summary);
}

static int manual(char **operands)
{
    (void)operands;
    puts(".TH HEAPSIM 1 \"\" \"heapsim " HEAPSIM_VERSION "\"\n.nr HY 0\n.nh\n.ad l\n"
         ".SH NAME\nheapsim \\- " PURPOSE "\n.SH SYNOPSIS");
    print_text("heapsim COMMAND [OPTION...]");
    puts(".br");
    print_text("heapsim [COMMAND] --help");
    puts(".br");
    print_text("heapsim --version");
    puts(".SH DESCRIPTION");
    print_text(
        "heapsim tells how much time a given amount of memory buys, under malloc and free or "
        "a garbage collector. Start with 'heapsim study'. Results go to standard output, and "
        "progress and errors to standard error. A size is bytes, or has K, M, G or T, which "
        "are powers of two. A heap may also be 2.5x, times that collector's minimum heap, or "
        "2.5live, times the peak reachable bytes.");
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    print_names();
    puts(".SH ENVIRONMENT");
    for (size_t index = 0; index < G_N_ELEMENTS(environment); index++)
        print_entry(environment[index][0], environment[index][1]);
    puts(".SH EXIT STATUS");
    print_text("'heapsim record' passes on the program's own status. Otherwise:");
    for (size_t status = 0; status < G_N_ELEMENTS(statuses); status++)
        print_entry((char[]){(char)('0' + status), 0}, statuses[status]);
    puts(".SH SEE ALSO");
    print_text("The full manual is in share/doc/heapsim, under the prefix that heapsim is "
               "installed in.");
    return STATUS_DONE;
}

const struct command manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Print the manual page",
    .examples = "  heapsim manual | man -l -",
    .run = manual,
};

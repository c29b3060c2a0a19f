#include "sim/commands/command.h"
#include "sim/commands/python.h"
#include "sim/runs/managers.h"
#include "sim/survey/demographics.h"
#include "sim/survey/lives.h"
#include "support/csv.h"
#include "support/fail.h"
#include "support/printable.h"
#include "support/sizes.h"
#include "traces/notes.h"

#include <unistd.h>

enum { SHOWN_GROUPS = 15 };

static char *oracle_name, *figure_path;
static gboolean as_csv, as_json;

static void print_csv_rows(const char *kind, const json_t *group)
{
    const json_t *buckets = json_object_get(group, "buckets");
    for (size_t index = 0; index < json_array_size(buckets); index++) {
        printf("%s,", kind);
        write_csv_text(stdout, json_string_value(json_object_get(group, "name")));
        const char *key;
        json_t *value;
        json_object_foreach(json_array_get(buckets, index), key, value)
        {
            putchar(',');
            if (json_is_integer(value))
                printf("%lld", json_integer_value(value));
        }
        putchar('\n');
    }
}

static void print_csv(const json_t *all)
{
    puts("by,name,up_to_bytes,objects,bytes,dying_objects,dying_bytes,pointer_writes,"
         "writes_to_younger,surviving_objects,surviving_bytes");
    print_csv_rows("all", json_object_get(all, "all"));
    for (int list = 0; list < 2; list++) {
        const json_t *groups = json_object_get(all, list ? "classes" : "sites");
        for (size_t index = 0; index < json_array_size(groups); index++)
            print_csv_rows(list ? "class" : "site", json_array_get(groups, index));
    }
}

static void print_share(uint64_t part, uint64_t whole)
{
    if (part)
        printf("%9.2f%%", 100 * (double)part / (double)whole);
    else
        printf("%10s", "-");
}

static void print_buckets(const json_t *group)
{
    static const char *const columns[][2] = {{"objects", "objects"},
                                             {"bytes", "allocated_bytes"},
                                             {"surviving_objects", "objects"},
                                             {"surviving_bytes", "allocated_bytes"},
                                             {"pointer_writes", "pointer_writes"},
                                             {"writes_to_younger", "pointer_writes"}};
    printf("%10s%20s%20s%20s\n%10s%10s%10s%10s%10s%10s%10s\n", "", "Of that size",
           "Outlive that age", "Writes at that age", "Up to", "Objects", "Bytes", "Objects",
           "Bytes", "All", "To young");
    const json_t *buckets = json_object_get(group, "buckets");
    for (size_t index = 0; index < json_array_size(buckets); index++) {
        const json_t *bucket = json_array_get(buckets, index);
        printf("%10s", format_size(get_count(bucket, "up_to_bytes")).text);
        for (size_t column = 0; column < G_N_ELEMENTS(columns); column++)
            print_share(get_count(bucket, columns[column][0]),
                        get_count(group, columns[column][1]));
        putchar('\n');
    }
}

/* The end of the bucket by which half of the group's objects have died. */
static struct size_text half_life(const json_t *group)
{
    const json_t *buckets = json_object_get(group, "buckets");
    for (size_t index = 0; index < json_array_size(buckets); index++) {
        const json_t *bucket = json_array_get(buckets, index);
        if (2 * get_count(bucket, "surviving_objects") <= get_count(group, "objects") &&
            get_count(bucket, "dying_objects"))
            return format_size(get_count(bucket, "up_to_bytes"));
    }
    return (struct size_text){"-"};
}

static void print_groups(const char *heading, const json_t *groups)
{
    printf("\n%12s%11s%11s%14s%10s%12s  %s\n", "Objects", "Allocated", "Mean size", "Half dead by",
           "Never die", "Writes", heading);
    for (size_t index = 0; index < MIN(json_array_size(groups), SHOWN_GROUPS); index++) {
        const json_t *group = json_array_get(groups, index);
        uint64_t objects = get_count(group, "objects");
        uint64_t bytes = get_count(group, "allocated_bytes");
        printf("%12lu%11s%11s%14s", objects, format_size(bytes).text,
               format_size(bytes / MAX(objects, 1)).text, half_life(group).text);
        print_share(get_count(group, "never_dying_objects"), objects);
        if (json_is_integer(json_object_get(group, "pointer_writes")))
            printf("%12lu", get_count(group, "pointer_writes"));
        else
            printf("%12s", "unknown");
        g_autofree char *name = make_printable(json_string_value(json_object_get(group, "name")));
        printf("  %s\n", name);
    }
    if (json_array_size(groups) > SHOWN_GROUPS)
        printf("and %zu more, which --csv lists\n", json_array_size(groups) - SHOWN_GROUPS);
}

static void print_tables(const json_t *all)
{
    const json_t *whole = json_object_get(all, "all");
    printf(
        "%lu objects in %s. An age is the bytes allocated since birth, and deaths are by '%s'.\n\n",
        get_count(whole, "objects"), format_size(get_count(whole, "allocated_bytes")).text,
        json_string_value(json_object_get(all, "oracle")));
    print_buckets(whole);
    print_groups("Site", json_object_get(all, "sites"));
    print_groups("Class", json_object_get(all, "classes"));
}

/* Python reads the figures from its standard input. */
[[noreturn]] static void draw_figure(const json_t *all)
{
    struct output scratch = output_open_scratch();
    write_json(scratch.stream, all);
    output_flush(&scratch);
    output_flush(&(struct output){.stream = stdout, .path = "standard output"});
    lseek(fileno(scratch.stream), 0, SEEK_SET);
    dup2(fileno(scratch.stream), STDIN_FILENO);
    become_report("stats", (char *[]){figure_path, NULL});
}

static int stats(char **operands)
{
    if (as_csv && as_json)
        fail_usage("choose one of --csv and --json");
    if (figure_path && !g_regex_match_simple("\\.(png|pdf|svg)$", figure_path, 0, 0))
        fail_usage("--figure takes a file that ends in .png, .pdf or .svg, not '%s'", figure_path);
    if (figure_path) {
        refuse_same_file(figure_path, operands[0]);
        require_report(false);
    }
    enum oracle oracle = find_oracle(oracle_name ? oracle_name : "reach");
    struct tape *tape = tape_open(operands[0], ANY_GRAIN);
    oracle = oracle_name ? oracle : actual_oracle(tape);
    const struct lack *lack = lack_that_voids(tape->notes, oracle_names[oracle]);
    if (lack)
        fail("%s lacks %s, so '%s' is unknown", tape->name, lack->name, oracle_names[oracle]);
    if (oracle == ORACLE_PROGRAM && !tape_has_frees(tape))
        fail("%s has no frees of the program's own; use --oracle reach or live", tape->name);
    json_auto_t *all = describe_demographics(tape, oracle);
    tape_close(tape);
    if (as_json)
        write_json(stdout, all);
    else
        (as_csv ? print_csv : print_tables)(all);
    if (figure_path)
        draw_figure(all);
    return STATUS_DONE;
}

const struct command stats_command = {
    .name = "stats",
    .operands = "TRACE",
    .summary = "Give a trace's demographics: sizes, lifetimes, survival and pointer writes",
    .examples = "  heapsim stats fop.hst --figure fop.pdf\n"
                "  heapsim stats gawk.hst --oracle live --csv > gawk.csv",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            TEXT_OPTION("oracle", 0, &oracle_name, "NAME",
                        "When objects die (default: program if the trace has frees, else reach)"),
            FLAG_OPTION("csv", &as_csv, "Print each site's and class's histograms"),
            TEXT_OPTION("figure", 0, &figure_path, "FILE", "Also draw them, as PNG, PDF or SVG"),
            JSON_OPTION(&as_json),
            {0}},
    .run = stats,
};

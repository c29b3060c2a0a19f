#include "sim/commands/command.h"
#include "sim/commands/death_table.h"
#include "sim/survey/lives.h"
#include "sim/survey/sites.h"
#include "sim/tape/describe.h"
#include "support/fail.h"
#include "support/printable.h"
#include "support/sizes.h"
#include "traces/notes.h"

static gboolean as_csv, as_json, by_site, shows_stacks;
static char *columns_text;

/* Returns a bit for each oracle that means nothing on the trace, and says why. */
static unsigned warn_of_void_oracles(const char *name, const char *notes)
{
    unsigned void_oracles = 0;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        const struct lack *lack = lack_that_voids(notes, oracle_names[oracle]);
        if (lack) {
            fprintf(stderr, "heapsim: %s lacks %s, so '%s' is unknown and left empty\n", name,
                    lack->name, oracle_names[oracle]);
            void_oracles |= 1U << oracle;
        }
    }
    return void_oracles;
}

static void print_size_cell(const json_t *value)
{
    printf("%11s", json_is_integer(value) ? format_size(json_integer_value(value)).text : "");
}

static void print_line(int indent, const json_t *text)
{
    g_autofree char *printable = make_printable(json_string_value(text));
    printf("%*s%s\n", indent, "", printable);
}

static void print_sites(const struct tape *tape, const json_t *sites)
{
    printf("%33s%33s%11s\n%11s%11s%11s%11s%11s%11s%11s  %s\n", "", "Peak saved if freed in time",
           "Written,", "Mean idle", "At peak", "Allocated", "Late", "Leaked", "Unused",
           "never read", "Site");
    for (size_t index = 0; index < json_array_size(sites); index++) {
        const json_t *site = json_array_get(sites, index);
        print_size_cell(json_object_get(site, "mean_idle_bytes"));
        print_size_cell(json_object_get(json_object_get(site, "peak_bytes"),
                                        oracle_names[actual_oracle(tape)]));
        for (const char *const *key =
                 (const char *[]){"allocated_bytes", "late_saving_bytes", "leaked_saving_bytes",
                                  "unused_saving_bytes", "unread_bytes", NULL};
             *key; key++)
            print_size_cell(json_object_get(site, *key));
        print_line(2, json_object_get(site, "site"));
        const json_t *stack = json_object_get(site, "stack");
        for (size_t frame = 0; shows_stacks && frame < json_array_size(stack); frame++)
            print_line(8, json_array_get(stack, frame));
    }
}

static void rank(const struct tape *tape)
{
    json_auto_t *sites = describe_sites(tape, RANKED_SITES);
    if (as_json)
        print_object(json_pack("{sO}", "sites", sites), true);
    else
        print_sites(tape, sites);
    fflush(stdout);
    if (how_to_name_sites(tape, sites))
        fprintf(stderr, "heapsim: %s\n", how_to_name_sites(tape, sites));
}

static int oracle(char **operands)
{
    by_site |= shows_stacks;
    if (as_csv && (as_json || by_site))
        fail_usage("--csv is a row an object, and goes with neither --json nor --sites");
    if (columns_text && !as_csv)
        fail_usage("--columns goes with --csv");
    unsigned columns = columns_text ? parse_columns(columns_text) : 0;
    struct tape *tape = tape_open(operands[0], ANY_GRAIN);
    unsigned void_oracles = warn_of_void_oracles(tape->name, tape->notes);
    if (as_csv)
        print_death_times(tape, void_oracles, columns);
    else if (by_site)
        rank(tape);
    else
        print_object(describe_placements(tape), as_json);
    tape_close(tape);
    return STATUS_DONE;
}

const struct command oracle_command = {
    .name = "oracle",
    .operands = "TRACE",
    .summary = "Compare the placements of free: last use, last reachable, the program's own",
    .examples = "  heapsim oracle gawk.hst\n"
                "  heapsim oracle gawk.hst --sites\n"
                "  heapsim oracle gawk.hst --csv --columns site,thread > deaths.csv",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            FLAG_OPTION("csv", &as_csv, "Print each object's death times"),
            TEXT_OPTION("columns", 0, &columns_text, "LIST", "Add some of site, class and thread"),
            FLAG_OPTION("sites", &by_site, "Rank the allocation sites by drag"),
            FLAG_OPTION("stacks", &shows_stacks, "The same, each with its whole stack"),
            JSON_OPTION(&as_json),
            {0}},
    .run = oracle,
};

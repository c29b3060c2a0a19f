#include "sim/commands/command.h"
#include "sim/tape/describe.h"
#include "support/fail.h"
#include "support/printer.h"
#include "support/sizes.h"
#include "traces/notes.h"

#include <math.h>

static gboolean as_csv, as_json, by_site;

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

static void print_death_times(const char *path)
{
    struct trace_file trace = trace_file_open(path);
    struct input input = trace_file_as_binary(&trace);
    struct history history = history_read(&input);
    warn_if_partial(path, history.notes->str);
    unsigned void_oracles = warn_of_void_oracles(path, history.notes->str);
    if (notes_lack(history.notes->str, "addresses"))
        fprintf(stderr, "heapsim: %s lacks addresses, so each block's death is a guess\n", path);
    puts("born,bytes,live,reach,program");
    for (uint32_t object = 1; object <= history.totals.objects; object++) {
        print_number(0, object);
        print_number(',', history.records.items[object].bytes);
        for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
            print_letter(',');
            if (!(void_oracles >> oracle & 1) && death_time(&history, object, oracle) != NEVER)
                print_number(0, death_time(&history, object, oracle));
        }
        print_letter('\n');
    }
    history_free(&history);
    input_close(&input);
    trace_file_close(&trace);
}

static void print_size_cell(const json_t *value)
{
    printf("%11s", json_is_integer(value) ? format_size(json_integer_value(value)).text : "");
}

static void print_sites(const struct tape *tape, const json_t *sites)
{
    enum oracle actual = tape_has_frees(tape) ? ORACLE_PROGRAM : ORACLE_REACH;
    double allocated = (double)MAX(tape->summary->placements.measured_bytes, 1);
    printf("%33sPeak saved if freed when last needed\n%11s%11s%11s%11s%11s%11s  %s\n", "   ",
           "Mean idle", "At peak", "Allocated", "Late", "Leaked", "Unused", "Site");
    for (size_t index = 0; index < json_array_size(sites); index++) {
        const json_t *site = json_array_get(sites, index);
        const json_t *drag = json_object_get(site, "drag");
        printf("%11s", json_is_real(drag)
                           ? format_size(llround(json_real_value(drag) / allocated)).text
                           : "");
        print_size_cell(json_object_get(json_object_get(site, "peak_bytes"), oracle_names[actual]));
        for (const char *const *key =
                 (const char *[]){"allocated_bytes", "late_saving_bytes", "leaked_saving_bytes",
                                  "unused_saving_bytes", NULL};
             *key; key++)
            print_size_cell(json_object_get(site, *key));
        printf("  %s\n", json_string_value(json_object_get(site, "site")));
    }
}

static int oracle(char **operands)
{
    if (as_csv && (as_json || by_site))
        fail_usage("--csv is a row an object, and goes with neither --json nor --sites");
    if (as_csv) {
        print_death_times(operands[0]);
    } else {
        struct tape *tape = tape_open(operands[0], USUAL_GRAIN);
        warn_of_void_oracles(tape->name, tape->notes);
        json_auto_t *sites = describe_sites(tape);
        if (!by_site)
            print_object(describe_placements(tape), as_json);
        else if (as_json)
            print_object(json_pack("{sO}", "sites", sites), true);
        else
            print_sites(tape, sites);
        tape_close(tape);
    }
    return STATUS_DONE;
}

const struct command oracle_command = {
    .name = "oracle",
    .operands = "TRACE",
    .summary = "Compare the placements of free: last use, last reachable, the program's own",
    .examples = "  heapsim oracle gawk.hst\n"
                "  heapsim oracle gawk.hst --sites\n"
                "  heapsim oracle gawk.hst --csv > deaths.csv",
    .fewest_operands = 1,
    .most_operands = 1,
    .options =
        (const struct command_option[]){
            FLAG_OPTION("csv", &as_csv, "Print each object's death times"),
            FLAG_OPTION("sites", &by_site, "Rank the allocation sites by drag"),
            JSON_OPTION(&as_json),
            {0}},
    .run = oracle,
};

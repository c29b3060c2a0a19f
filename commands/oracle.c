#include "commands/command.h"
#include "support/fail.h"
#include "support/printer.h"
#include "tape/describe.h"
#include "traces/notes.h"

static gboolean as_csv, as_json;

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

static int oracle(char **operands)
{
    if (as_csv && as_json)
        fail_usage("choose one of --csv and --json");
    if (as_csv) {
        print_death_times(operands[0]);
    } else {
        struct tape *tape = tape_open(operands[0], USUAL_GRAIN);
        warn_of_void_oracles(tape->name, tape->notes);
        print_object(describe_placements(tape), as_json);
        tape_close(tape);
    }
    return STATUS_DONE;
}

const struct command oracle_command = {
    .name = "oracle",
    .operands = "TRACE",
    .summary = "Compare the placements of free: last use, last reachable, the program's own",
    .examples = "  heapsim oracle gawk.hst\n"
                "  heapsim oracle gawk.hst --csv > deaths.csv",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = (const struct command_option[]){FLAG_OPTION("csv", &as_csv,
                                                           "Print each object's death times"),
                                               JSON_OPTION(&as_json),
                                               {0}},
    .run = oracle,
};

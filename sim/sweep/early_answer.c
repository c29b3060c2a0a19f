#include "sim/sweep/early_answer.h"

#include "support/sizes.h"
#include "traces/notes.h"

static void print_row(const struct curve *curve, const json_t *run)
{
    bool is_whole = json_is_integer(json_object_get(run, "resident_bytes"));
    uint64_t bytes = get_count(run, is_whole ? "resident_bytes" : "footprint_bytes");
    fprintf(stderr, "  %-10s %10s %s", curve->type->name, format_size(bytes).text,
            is_whole ? "resident" : "of heap");
    const struct tape *tape = curve->trace->tape;
    if (tape->summary->totals.instructions && !notes_lack(tape->notes, "accesses"))
        fprintf(stderr, ", %.3g s",
                (double)get_count(run, "cycles") /
                    json_number_value(json_object_get(run, "clock_hz")));
    fputc('\n', stderr);
}

void print_early_answer(const struct sweep *sweep)
{
    fprintf(stderr, "Predicted for the real mallocs, while the study goes on:\n");
    for (guint index = 0; index < sweep->curves->len; index++) {
        const struct curve *curve = sweep->curves->pdata[index];
        for (guint place = 0; place < curve->points->len; place++) {
            const struct sweep_point *point = curve->points->pdata[place];
            if (is_early(sweep, point) && get_count(point->result, "cycles"))
                print_row(curve, point->result);
        }
    }
}

#include "sim/tape/describe.h"

#include "sim/tape/claims.h"
#include "sim/tape/xmx.h"
#include "traces/source.h"
#include "traces/text_syntax.h"

static bool has_oracle(const struct tape *tape, enum oracle oracle)
{
    return !lack_that_voids(tape->notes, oracle_names[oracle]);
}

/* A figure that the trace cannot give is null, and never a plausible number. */
static void put_if_known(json_t *object, const char *key, uint64_t count, bool is_known)
{
    put(object, key, is_known ? json_count(count) : json_null());
}

static void describe_limits(json_t *trace, const char *notes)
{
    g_autofree char *damage = find_note(notes, "partial");
    put(trace, "partial", json_boolean(damage));
    json_t *lacks = put(trace, "lacks", json_object());
    for (const struct lack *lack = known_lacks; lack->name; lack++)
        if (notes_lack(notes, lack->name))
            put(lacks, lack->name, json_string(lack->consequence));
}

json_t *describe_withheld(const struct tape *tape, unsigned figures)
{
    json_t *withheld = json_object();
    for (enum figure figure = 0; figure < FIGURES; figure++)
        if (figures >> figure & 1 && why_withheld(tape, figure))
            put(withheld, figure_names[figure], json_string(why_withheld(tape, figure)));
    return withheld;
}

void put_least_xmx(json_t *run, const struct tape *tape, const char *manager, uint64_t minimum_heap)
{
    struct xmx_needs needs = xmx_needs_of(tape);
    if (source_of(tape->notes) == SOURCE_JAVA)
        put_if_known(run, figure_names[FIGURE_XMX], least_xmx(needs, manager, minimum_heap),
                     needs.is_known);
}

static json_t *describe_cautions(const struct tape *tape)
{
    json_t *cautions = json_array();
    g_auto(GStrv) sentences = list_cautions(tape);
    for (char **sentence = sentences; *sentence; sentence++)
        json_array_append_new(cautions, json_text(*sentence));
    return cautions;
}

static json_t *describe_notes(const char *notes)
{
    json_t *described = json_object();
    g_autofree char *valid = g_utf8_make_valid(notes, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) parts = g_strsplit_set(*line, " \t", 2);
        const char *value = parts[1] ? g_strstrip(parts[1]) : "";
        guint64 number;
        bool is_number = g_ascii_string_to_unsigned(value, 10, 0, INT64_MAX, &number, NULL);
        put(described, parts[0], is_number ? json_count(number) : json_string(value));
    }
    return described;
}

static void describe_unseen(json_t *trace, const json_t *notes)
{
    double seen = json_number_value(json_object_get(notes, "accesses_seen"));
    double unseen = json_number_value(json_object_get(notes, "accesses_unseen"));
    if (seen + unseen > 0)
        put(trace, "unseen_access_share", json_real(unseen / (seen + unseen)));
}

json_t *describe_trace(const struct tape *tape)
{
    const struct trace_totals *totals = &tape->summary->totals;
    bool has_work = !notes_lack(tape->notes, "instructions");
    json_t *trace = json_object();
    put(trace, "checksum", json_string(tape->checksum));
    put_count(trace, "events", total_events(totals));
    put_count(trace, "objects", totals->objects);
    put_count(trace, "allocated_bytes", totals->allocated_bytes);
    put_if_known(trace, "instructions", totals->instructions, has_work);
    put_if_known(trace, "threads", totals->threads, !notes_lack(tape->notes, "threads"));
    put_count(trace, "header_bytes", totals->header_bytes);
    put_count(trace, "pointer_bytes", totals->pointer_bytes);
    put(trace, "has_frees", json_boolean(tape_has_frees(tape)));

    json_t *peaks = put(trace, "peak_bytes", json_object());
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        put_if_known(peaks, oracle_names[oracle], tape_peak(tape, oracle),
                     has_oracle(tape, oracle));

    json_t *measured = put(trace, "measured", json_object());
    put_count(measured, "objects", totals->objects - totals->objects_before_begin);
    put_count(measured, "allocated_bytes", tape->summary->placements.measured_bytes);
    put_if_known(measured, "instructions", totals->instructions - totals->instructions_before_begin,
                 has_work);

    json_t *kinds = put(trace, "events_by_kind", json_object());
    for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
        if (!is_declaration(kind))
            put_count(kinds, keywords[kind], totals->events[kind]);

    json_t *notes = describe_notes(tape->notes);
    put(trace, "warm", json_boolean(json_integer_value(json_object_get(notes, "warmup"))));
    describe_unseen(trace, notes);
    describe_limits(trace, tape->notes);
    put(trace, "cautions", describe_cautions(tape));
    put(trace, "withheld", describe_withheld(tape, ~0U));
    put(trace, "notes", notes);
    return trace;
}

json_t *describe_placements(const struct tape *tape)
{
    json_t *placements = json_object();
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        const struct placement *placement = &tape->summary->placements.by_oracle[oracle];
        json_t *described = put(placements, oracle_names[oracle], json_object());
        bool is_known = has_oracle(tape, oracle);
        put_if_known(described, "peak_bytes", placement->peak_bytes, is_known);
        put_if_known(described, "average_bytes", placement->average_bytes, is_known);
        put_if_known(described, "never_freed_bytes", placement->never_freed_bytes, is_known);
        bool has_drag = is_known && has_oracle(tape, ORACLE_LIVE); /* it runs from the last use */
        put(described, "drag", has_drag ? json_real(placement->drag) : json_null());
        if (oracle == ORACLE_PROGRAM)
            put_if_known(described, "leaked_bytes", placement->leaked_bytes,
                         tape_has_frees(tape) && !why_withheld(tape, FIGURE_LEAKED));
    }
    return placements;
}

json_t *describe_held_bytes(const struct tape *tape)
{
    const struct placements *placements = &tape->summary->placements;
    json_t *curves = json_object();
    json_t *times = put(curves, "allocated_bytes", json_array());
    json_t *held[ORACLE_COUNT];
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        held[oracle] = put(curves, oracle_names[oracle], json_array());

    uint64_t slice = divide_up(placements->measured_bytes, CURVE_POINTS);
    for (size_t index = 0; index < CURVE_POINTS; index++) {
        if (!placements->by_oracle[ORACLE_LIVE].curve[index])
            continue;
        json_array_append_new(times,
                              json_count(MIN((index + 1) * slice, placements->measured_bytes)));
        for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
            json_array_append_new(held[oracle],
                                  json_count(placements->by_oracle[oracle].curve[index]));
    }
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        if (!has_oracle(tape, oracle))
            put(curves, oracle_names[oracle], json_null());
    return curves;
}

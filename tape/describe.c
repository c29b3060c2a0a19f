#include "tape/describe.h"

#include "traces/text_syntax.h"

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
    json_t *trace = json_object();
    put(trace, "checksum", json_string(tape->checksum));
    put_count(trace, "events", total_events(totals));
    put_count(trace, "objects", totals->objects);
    put_count(trace, "allocated_bytes", totals->allocated_bytes);
    put_count(trace, "instructions", totals->instructions);
    put_count(trace, "threads", totals->threads);
    put_count(trace, "header_bytes", totals->header_bytes);
    put_count(trace, "pointer_bytes", totals->pointer_bytes);
    put(trace, "has_frees", json_boolean(tape_has_frees(tape)));

    json_t *peaks = put(trace, "peak_bytes", json_object());
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        put_count(peaks, oracle_names[oracle], tape_peak(tape, oracle));

    json_t *measured = put(trace, "measured", json_object());
    put_count(measured, "objects", totals->objects - totals->objects_before_begin);
    put_count(measured, "allocated_bytes", tape->summary->placements.measured_bytes);
    put_count(measured, "instructions", totals->instructions - totals->instructions_before_begin);

    json_t *kinds = put(trace, "events_by_kind", json_object());
    for (enum event_kind kind = 0; kind < EVENT_LAYOUT; kind++)
        put_count(kinds, keywords[kind], totals->events[kind]);

    json_t *notes = describe_notes(tape->notes);
    put(trace, "warm", json_boolean(json_integer_value(json_object_get(notes, "warmup"))));
    describe_unseen(trace, notes);
    put(trace, "notes", notes);
    return trace;
}

json_t *describe_placements(const struct tape *tape)
{
    json_t *placements = json_object();
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        const struct placement *placement = &tape->summary->placements.by_oracle[oracle];
        json_t *described = put(placements, oracle_names[oracle], json_object());
        put_count(described, "peak_bytes", placement->peak_bytes);
        put_count(described, "average_bytes", placement->average_bytes);
        put_count(described, "never_freed_bytes", placement->never_freed_bytes);
        put(described, "drag", json_real(placement->drag));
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
    return curves;
}

#include "sim/confirm/describe.h"

#include "sim/confirm/spread.h"
#include "sim/tape/claims.h"
#include "sim/tape/describe.h"
#include "support/interruptions.h"

#include <math.h>

const struct measure_name measure_names[MEASURES] = {
    [MEASURE_CPU] = {"cpu_seconds", "CPU time, s", "cycles"},
    [MEASURE_ELAPSED] = {"elapsed_seconds", "Elapsed time, s", "cycles"},
    [MEASURE_RESIDENT] = {"resident_bytes", "Peak resident, MB", "resident_bytes"},
    [MEASURE_PAUSES] = {"pauses", "Pauses", "pauses"},
    [MEASURE_FULL_COLLECTIONS] = {"full_collections", "Full collections", "full_collections"},
    [MEASURE_PAUSE_TIME] = {"collection_seconds", "Time in pauses, s", "collection_cycles"}};

/* Null for NAN, which stands for a figure that there is none of, and for a ratio to 0. */
static json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* A Java trace always starts after the VM has, which a caution says. */
static bool withholds_time(const struct confirmation *confirmation)
{
    return !confirmation->is_java && covers_part(confirmation->tape);
}

static double predicted(const struct confirmation *confirmation, const struct contender *contender,
                        enum measure measure)
{
    const char *field = measure_names[measure].predicted_by;
    const json_t *value = json_object_get(contender->prediction, field);
    bool is_time = g_str_has_suffix(field, "cycles");
    if (!json_is_number(value) || (is_time && withholds_time(confirmation)))
        return NAN;
    uint64_t beside =
        measure == MEASURE_CPU ? get_count(contender->prediction, "background_cycles") : 0;
    return (json_number_value(value) + (double)beside) /
           (is_time ? (double)get_count(contender->prediction, "clock_hz") : 1);
}

static double measured(const struct contender *contender, guint round, enum measure measure)
{
    return g_array_index(contender->samples, struct sample, round).values[measure];
}

static void put_real(json_t *figure, const struct contender *contender, enum measure measure)
{
    guint count = contender->samples->len;
    double values[MOST_VALUES];
    json_t *list = json_array();
    for (guint round = 0; round < count; round++)
        json_array_append_new(list, json_real(values[round] = measured(contender, round, measure)));
    struct spread spread = count ? spread_of(values, count) : (struct spread){NAN, NAN, NAN};
    put(figure, "median", json_figure(spread.median));
    put(figure, "least", json_figure(spread.least));
    put(figure, "most", json_figure(spread.most));
    put(figure, "values", list);
}

/* Runs are compared within their round, so that the machine's drift cancels. */
static struct spread spread_of_ratios(const struct contender *contender,
                                      const struct contender *baseline, enum measure measure)
{
    const struct spread none = {.median = NAN, .low = NAN, .high = NAN};
    guint count = MIN(contender->samples->len, baseline->samples->len);
    double ratios[MOST_VALUES];
    for (guint round = 0; round < count; round++) {
        ratios[round] = measured(contender, round, measure) / measured(baseline, round, measure);
        if (!isfinite(ratios[round]))
            return none;
    }
    return count ? spread_of(ratios, count) : none;
}

static json_t *describe_figure(const struct confirmation *confirmation,
                               const struct contender *contender, const struct contender *baseline,
                               enum measure measure)
{
    json_t *figure = json_object();
    put_real(figure, contender, measure);
    struct spread ratios = spread_of_ratios(contender, baseline, measure);
    put(figure, "ratio", json_figure(ratios.median));
    put(figure, "ratio_low", json_figure(ratios.low));
    put(figure, "ratio_high", json_figure(ratios.high));
    put(figure, "within_noise",
        ratios.has_interval && contender != baseline
            ? json_boolean(ratios.low <= 1 && ratios.high >= 1)
            : json_null());
    double prediction = predicted(confirmation, contender, measure);
    put(figure, "predicted", json_figure(prediction));
    put(figure, "predicted_ratio",
        json_figure(prediction / predicted(confirmation, baseline, measure)));
    return figure;
}

static const char *status_of(const struct contender *contender)
{
    if (contender->is_too_small)
        return "heap-too-small";
    return contender->samples->len ? "ok" : "not-run";
}

static json_t *describe_contender(const struct confirmation *confirmation,
                                  const struct contender *contender,
                                  const struct contender *baseline)
{
    static const char *const copied[] = {"manager", "oracle", "heap", "heap_bytes"};
    json_t *result = json_object();
    put(result, "label", json_text(contender->label));
    for (size_t index = 0; index < G_N_ELEMENTS(copied); index++)
        json_object_set(result, copied[index],
                        json_object_get(contender->prediction, copied[index]));
    put(result, "status", json_string(status_of(contender)));
    json_object_set(result, "predicted_status", json_object_get(contender->prediction, "status"));
    put_count(result, "runs", contender->samples->len);
    for (enum measure measure = 0; measure < (confirmation->is_java ? MEASURES : NATIVE_MEASURES);
         measure++)
        put(result, measure_names[measure].key,
            describe_figure(confirmation, contender, baseline, measure));
    return result;
}

/* The first that fits. */
static const struct contender *choose_baseline(const GPtrArray *contenders)
{
    for (guint index = 0; index < contenders->len; index++)
        if (!((const struct contender *)contenders->pdata[index])->is_too_small)
            return contenders->pdata[index];
    return contenders->pdata[0];
}

json_t *describe_confirmation(const struct confirmation *confirmation)
{
    const GPtrArray *contenders = confirmation->contenders;
    const struct contender *baseline = choose_baseline(contenders);
    json_t *all = json_object();
    json_object_set(all, "machine", json_object_get(baseline->prediction, "machine"));
    put(all, "baseline", json_text(baseline->label));
    put(all, "interrupted", json_boolean(is_interrupted()));
    json_t *results = put(all, "results", json_array());
    for (guint index = 0; index < contenders->len; index++)
        json_array_append_new(results,
                              describe_contender(confirmation, contenders->pdata[index], baseline));
    json_t *withheld =
        put(all, "withheld", describe_withheld(confirmation->tape, 1 << FIGURE_RESIDENT));
    if (withholds_time(confirmation))
        put(withheld, "seconds",
            json_string("The trace covers a part of a run, and a real run is timed whole."));
    json_object_set(all, "cautions", confirmation->cautions);
    return all;
}

#include "sim/confirm/table.h"

#include "sim/confirm/describe.h"
#include "sim/confirm/spread.h"

#define ROW "%-*s %12s %19s %7s  %-12s %12s %7s\n"
#define NO_FIT "does not fit"

enum { TITLE_COLUMNS = 18 };

struct cell {
    char text[64];
};

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static struct cell number_in(const json_t *figure, const char *key, double unit, int decimals)
{
    struct cell cell = {"-"};
    const json_t *value = json_object_get(figure, key);
    if (json_is_number(value))
        snprintf(cell.text, sizeof cell.text, "%.*f", decimals, json_number_value(value) / unit);
    return cell;
}

static struct cell amount_in(const json_t *figure, const char *key, enum measure measure)
{
    if (measure == MEASURE_RESIDENT)
        return number_in(figure, key, 1 << 20, 1);
    return number_in(figure, key, 1, g_str_has_suffix(measure_names[measure].key, "seconds") * 4);
}

static bool is_too_small(const json_t *result, const char *key)
{
    return g_str_equal(text_in(result, key), "heap-too-small");
}

static void print_row(const json_t *result, enum measure measure, int width)
{
    const json_t *figure = json_object_get(result, measure_names[measure].key);
    g_autofree char *range = g_strjoin(" to ", amount_in(figure, "least", measure).text,
                                       amount_in(figure, "most", measure).text, NULL);
    printf(ROW, width, text_in(result, "label"),
           is_too_small(result, "status") ? NO_FIT : amount_in(figure, "median", measure).text,
           get_count(result, "runs") ? range : "-", number_in(figure, "ratio", 1, 3).text,
           json_is_true(json_object_get(figure, "within_noise")) ? "within noise" : "",
           is_too_small(result, "predicted_status") ? NO_FIT
                                                    : amount_in(figure, "predicted", measure).text,
           number_in(figure, "predicted_ratio", 1, 3).text);
}

static void print_tables(const json_t *results)
{
    size_t index, width = TITLE_COLUMNS;
    const json_t *result;
    json_array_foreach(results, index, result) width = MAX(width, strlen(text_in(result, "label")));
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        if (!json_object_get(json_array_get(results, 0), measure_names[measure].key))
            continue;
        printf(ROW, (int)width, measure_names[measure].title, "real", "range", "ratio", "",
               "predicted", "ratio");
        json_array_foreach(results, index, result) print_row(result, measure, (int)width);
        putchar('\n');
    }
}

/* An interruption may leave some with one run more. */
static uint64_t fewest_runs(const json_t *results)
{
    uint64_t fewest = UINT64_MAX;
    for (size_t index = 0; index < json_array_size(results); index++)
        if (!is_too_small(json_array_get(results, index), "status"))
            fewest = MIN(fewest, get_count(json_array_get(results, index), "runs"));
    return fewest;
}

static void print_legend(const json_t *described, uint64_t runs)
{
    if (json_is_true(json_object_get(described, "interrupted")))
        puts("Interrupted: these are the runs that had ended.");
    if (runs == UINT64_MAX)
        return;
    printf("Real figures are medians of %lu run%s. Ratios are to %s. Predictions are for %s.\n",
           runs, runs == 1 ? "" : "s", text_in(described, "baseline"),
           text_in(described, "machine"));
    if (runs < FEWEST_FOR_INTERVAL)
        printf("Any difference may be noise: it takes %d runs to tell.\n", FEWEST_FOR_INTERVAL);
}

void print_confirmation(const json_t *described)
{
    const json_t *results = json_object_get(described, "results");
    print_tables(results);
    print_legend(described, fewest_runs(results));
    const char *key;
    size_t index;
    json_t *sentence;
    json_object_foreach(json_object_get(described, "withheld"), key, sentence)
        printf("No predicted %s: %s\n", key, json_string_value(sentence));
    json_array_foreach(json_object_get(described, "cautions"), index, sentence)
        puts(json_string_value(sentence));
}

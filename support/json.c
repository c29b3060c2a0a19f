#include "support/json.h"

#include "support/files.h"
#include "support/sizes.h"

#include <glib.h>

enum { LAYOUT = JSON_INDENT(2) | JSON_REAL_PRECISION(15), KEY_COLUMNS = 26 };

json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void write_json(FILE *stream, const json_t *value)
{
    json_dumpf(value, stream, LAYOUT);
    fputc('\n', stream);
}

void save_json(const char *path, const json_t *value)
{
    struct output output = output_open(path);
    write_json(output.stream, value);
    output_commit(&output);
}

static void print_value(const json_t *value, bool is_size)
{
    if (json_is_string(value))
        printf("%s", json_string_value(value));
    else if (json_is_boolean(value))
        printf("%s", json_is_true(value) ? "yes" : "no");
    else if (json_is_real(value))
        printf("%.4g", json_real_value(value));
    else
        printf("%lld", json_integer_value(value));
    if (is_size && json_integer_value(value) >= 1024)
        printf("  (%s)", format_size(json_integer_value(value)).text);
}

/* A list of objects with the same keys and numbers for values. */
static void print_rows(const json_t *list, int indent)
{
    for (size_t index = 0; index <= json_array_size(list); index++) {
        const char *key;
        json_t *value;
        printf("%*s", indent, "");
        json_object_foreach(json_array_get(list, index ? index - 1 : 0), key, value)
        {
            g_autofree char *label = g_strdelimit(g_strdup(key), "_", ' ');
            if (index)
                printf(json_is_real(value) ? "%15.4f" : "%15.0f", json_number_value(value));
            else
                printf("%15s", label);
        }
        putchar('\n');
    }
}

static void print_members(json_t *object, int indent, bool of_sizes)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (json_is_null(value) || (json_is_object(value) && !json_object_size(value)) ||
            (json_is_array(value) && !json_array_size(value)))
            continue;
        bool is_size = of_sizes || g_str_has_suffix(key, "bytes") || g_str_equal(key, "footprint");
        g_autofree char *label = g_strdelimit(g_strdup(key), "_", ' ');
        if (json_is_object(value)) {
            printf("%*s%s\n", indent, "", label);
            print_members(value, indent + 2, is_size);
        } else if (json_is_string(json_array_get(value, 0))) {
            printf("%*s%s\n", indent, "", label);
            for (size_t index = 0; index < json_array_size(value); index++)
                printf("%*s%s\n", indent + 2, "", json_string_value(json_array_get(value, index)));
        } else if (json_is_array(value)) {
            printf("%*s%s\n", indent, "", label);
            print_rows(value, indent);
        } else {
            printf("%*s%-*s ", indent, "", KEY_COLUMNS - indent, label);
            print_value(value, is_size);
            putchar('\n');
        }
    }
}

void print_object(json_t *object, bool as_json)
{
    if (as_json)
        write_json(stdout, object);
    else
        print_members(object, 0, false);
    json_decref(object);
}

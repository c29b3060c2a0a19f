#include "sim/sweep/points.h"

#include <glib.h>

static json_t *checksum_of(const json_t *result)
{
    g_autofree char *text = json_dumps(result, JSON_COMPACT);
    g_autofree char *checksum =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
    return json_string(checksum);
}

json_t *load_point(const char *path)
{
    json_auto_t *stored = json_load_file(path, 0, NULL);
    json_t *result = json_object_get(stored, "result");
    json_auto_t *checksum = checksum_of(result);
    return json_equal(checksum, json_object_get(stored, "checksum")) ? json_incref(result) : NULL;
}

void store_point(const char *path, json_t *result)
{
    json_auto_t *stored = json_pack("{sOso}", "result", result, "checksum", checksum_of(result));
    save_json(path, stored);
}

void load_minimum(struct curve *curve)
{
    json_auto_t *result = load_point(curve->minimum_path);
    curve->minimum_heap = get_count(result, "minimum_heap_bytes");
}

void store_minimum(const struct curve *curve)
{
    json_auto_t *result = json_pack("{so}", "minimum_heap_bytes", json_count(curve->minimum_heap));
    store_point(curve->minimum_path, result);
}

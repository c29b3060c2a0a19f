#include "sim/survey/site_table.h"

#include "oracle/site_names.h"
#include "sim/survey/births.h"

struct site_table site_table_read(const struct tape *tape)
{
    struct site_table table = {tape_site_names(tape)};
    size_t count = g_strv_length(table.stacks);
    uint64_t *first_bytes = g_new0(uint64_t, count);
    uint64_t *weights = g_new0(uint64_t, count);
    struct births births = births_open(tape);
    for (struct birth birth; (birth = next_birth(&births)).slot;) {
        if (!weights[birth.site])
            first_bytes[birth.site] = birth.bytes;
        weights[birth.site] += birth.bytes + 1;
    }
    births_close(&births);

    table.merged = g_new(uint32_t, count);
    table.names = merge_sites(table.stacks, first_bytes, table.merged);
    table.heaviest = g_new0(uint32_t, table.names->len);
    for (uint32_t site = 0; site < count; site++) {
        uint32_t *heaviest = &table.heaviest[table.merged[site]];
        if (table.merged[*heaviest] != table.merged[site] || weights[site] > weights[*heaviest])
            *heaviest = site;
    }
    g_free(first_bytes);
    g_free(weights);
    return table;
}

void site_table_free(struct site_table *table)
{
    g_strfreev(table->stacks);
    g_free(table->merged);
    g_ptr_array_unref(table->names);
    g_free(table->heaviest);
}

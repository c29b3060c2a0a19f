#include "sim/survey/classes.h"

#include "traces/source.h"

static void take_classes_from_sites(struct class_table *table, const struct site_table *sites)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    size_t count = g_strv_length(sites->stacks);
    table->by_site = g_new(uint32_t, count);
    for (size_t site = 0; site < count; site++) {
        const char *site_name = sites->names->pdata[sites->merged[site]];
        g_autofree char *name = g_strndup(site_name, strcspn(site_name, " "));
        void *index;
        if (!g_hash_table_lookup_extended(indexes, name, NULL, &index)) {
            index = GUINT_TO_POINTER(table->names->len);
            g_hash_table_insert(indexes, name, index);
            g_ptr_array_add(table->names, g_steal_pointer(&name));
        }
        table->by_site[site] = GPOINTER_TO_UINT(index);
    }
}

struct class_table class_table_start(const struct tape *tape, const struct site_table *sites)
{
    struct class_table table = {g_ptr_array_new_with_free_func(g_free)};
    if (source_of(tape->notes) == SOURCE_JAVA)
        take_classes_from_sites(&table, sites);
    else
        g_ptr_array_add(table.names, g_strdup("plain"));
    return table;
}

void class_table_free(struct class_table *table)
{
    g_ptr_array_unref(table->names);
    g_free(table->by_site);
}

/* Its name is as the text format declares it, with the pointers counted. */
void declare_class(struct class_table *table, const struct object_class *class)
{
    if (table->by_site)
        return;
    GString *name = g_string_new("");
    g_string_printf(name, "class %u%s", table->names->len, class->zeroed ? " zeroed" : "");
    if (class->alignment)
        g_string_append_printf(name, " align %u", class->alignment);
    if (class->pointer_count)
        g_string_append_printf(name, " with %u pointer%s", class->pointer_count,
                               class->pointer_count > 1 ? "s" : "");
    if (class->pointer_array != NO_POINTER_ARRAY)
        g_string_append_printf(name, " array %u", class->pointer_array);
    g_ptr_array_add(table->names, g_string_free(name, FALSE));
}

/* The names of a trace's classes, which say what is known of an object beyond its size. */
#ifndef SIM_SURVEY_CLASSES_H
#define SIM_SURVEY_CLASSES_H

#include "traces/event.h"

#include <glib.h>

/* By a class's number. It starts with that of the objects that have no class. */
static inline GPtrArray *start_class_names(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup("plain"));
    return names;
}

/* As the text format declares it, with the pointers counted. */
static inline void add_class_name(GPtrArray *names, const struct object_class *class)
{
    GString *name = g_string_new("");
    g_string_printf(name, "class %u%s", names->len, class->zeroed ? " zeroed" : "");
    if (class->alignment)
        g_string_append_printf(name, " align %u", class->alignment);
    if (class->pointer_count)
        g_string_append_printf(name, " with %u pointer%s", class->pointer_count,
                               class->pointer_count > 1 ? "s" : "");
    if (class->pointer_array != NO_POINTER_ARRAY)
        g_string_append_printf(name, " array %u", class->pointer_array);
    g_ptr_array_add(names, g_string_free(name, FALSE));
}

#endif

/* The classes of a trace's objects: a Java program's own, or else those that the trace declares,
 * which say what is known of an object beyond its size. */
#ifndef SIM_SURVEY_CLASSES_H
#define SIM_SURVEY_CLASSES_H

#include "sim/survey/site_table.h"
#include "traces/event.h"

struct class_table {
    GPtrArray *names;
    uint32_t *by_site; /* null unless the trace is Java's, whose sites start with their classes */
};

struct class_table class_table_start(const struct tape *tape, const struct site_table *sites);
void class_table_free(struct class_table *table);

/* For each of the trace's declarations, in order. It may add a name. */
void declare_class(struct class_table *table, const struct object_class *class);

/* The index of the name for an allocation's event. */
static inline uint32_t class_of(const struct class_table *table, const struct event *event)
{
    return table->by_site ? table->by_site[event->site] : event->class_number;
}

#endif

/* Gives equal shapes one number. */
#ifndef SIM_TAPE_SHAPE_TABLE_H
#define SIM_TAPE_SHAPE_TABLE_H

#include "oracle/history.h"
#include "sim/interface/shape.h"
#include "support/number_map.h"

/* Starts as all zeroes, but for the name. */
struct shape_table {
    const char *trace_name; /* for messages */
    ARRAY(struct shape) shapes;
    ARRAY(struct pointer_run) runs;
    struct number_map by_hash; /* to the shape's number plus one */
};

/* A shape_finder, whose context is the table. The object's pointer fields are those of its class
 * and those that it ever links; if it `creeps`, also the words between them. */
uint32_t shape_of_object(void *table, const struct outline *outline);

/* The same shape, for that object, with no windows but its first. */
uint32_t shape_with_one_window(struct shape_table *table, uint32_t shape, uint32_t object);

void shape_table_free(struct shape_table *table);

#endif

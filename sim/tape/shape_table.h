/* Gives equal shapes one number. */
#ifndef SIM_TAPE_SHAPE_TABLE_H
#define SIM_TAPE_SHAPE_TABLE_H

#include "oracle/history.h"
#include "sim/interface/shape.h"
#include "support/number_map.h"

/* Starts as all zeroes. */
struct shape_table {
    ARRAY(struct shape) shapes;
    ARRAY(struct pointer_run) runs;
    struct number_map by_hash; /* to the shape's number plus one */
};

/* The object's pointer fields are those of its class and those that it ever links. */
uint32_t shape_of_object(struct shape_table *table, const struct history *history, uint32_t object,
                         uint32_t class_number);
void shape_table_free(struct shape_table *table);

#endif

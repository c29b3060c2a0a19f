/* What objects' counts have beyond their header's bits: an open-addressed table in the heap. An
 * entry whose excess is back to zero stays until the table is next rebuilt. */
#ifndef COLLECTORS_OVERFLOW_TABLE_H
#define COLLECTORS_OVERFLOW_TABLE_H

#include "collectors/spaces/pages.h"

struct overflow_table {
    struct region region;
    uint64_t entries; /* in use */
};

/* Adds 1 or -1 to the object's excess. Returns false, having changed nothing, if that would take
 * the excess below zero. */
bool overflow_add(struct overflow_table *table, address object, int change);
void overflow_clear(struct overflow_table *table);

/* The object's excess, read at no charge. */
uint64_t overflow_peek(const struct overflow_table *table, address object);

#endif

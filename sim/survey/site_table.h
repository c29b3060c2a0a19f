/* A tape's sites, as a programmer thinks of them. */
#ifndef SIM_SURVEY_SITE_TABLE_H
#define SIM_SURVEY_SITE_TABLE_H

#include "sim/tape/tape.h"

struct site_table {
    char **stacks;    /* by the trace's number for a site */
    uint32_t *merged; /* likewise: its index in the next two */
    GPtrArray *names;
    uint32_t *heaviest; /* the number of the stack that allocates most there */
};

struct site_table site_table_read(const struct tape *tape);
void site_table_free(struct site_table *table);

/* The stack of a merged site that allocates most. */
static inline const char *heaviest_stack(const struct site_table *table, uint32_t site)
{
    return table->stacks[table->heaviest[site]];
}

#endif

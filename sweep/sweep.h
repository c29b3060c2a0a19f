/* A sweep: every manager on every trace, at every heap size or under every oracle. */
#ifndef SWEEP_SWEEP_H
#define SWEEP_SWEEP_H

#include "sim/results.h"

#define SWEEP_FORMAT 2

struct sweep_trace {
    const char *path;
    char *name;
    struct tape *tape;
};

struct sweep_point {
    struct run_options options;
    struct heap_size heap;
    char *path;     /* where it is stored */
    json_t *result; /* null until it is done */
};

/* The points of one manager on one trace. */
struct curve {
    const struct sweep_trace *trace;
    const struct manager_type *type;
    uint64_t minimum_heap; /* 0 unless a point needs it */
    GPtrArray *points;
};

struct sweep {
    const char *folder;
    struct machine_spec machine;
    GPtrArray *types;
    GArray *heaps;
    unsigned oracles; /* a bit each; 0 for all that the trace supports */
    int jobs;
    GPtrArray *traces, *curves;
};

/* Opens the traces, lists the points, and loads those that the folder already has. */
void plan_sweep(struct sweep *sweep, char **trace_paths);

/* Runs and stores the rest. */
void run_sweep(struct sweep *sweep);

/* Refuses an input that write_tables would replace. */
void refuse_as_table(const struct sweep *sweep, const char *input_path);

/* Writes results.csv, paging.csv and sweep.json. */
void write_tables(const struct sweep *sweep);

void free_sweep(struct sweep *sweep);

#endif

/* A sweep: every manager on every trace, at every heap size or under every oracle. */
#ifndef SIM_SWEEP_SWEEP_H
#define SIM_SWEEP_SWEEP_H

#include "sim/runs/results.h"

#define SWEEP_FORMAT 3

struct sweep_trace {
    const char *path;
    char *name;
    struct tape *tape;
    json_t *sites; /* only while the tables are written */
};

struct sweep_point {
    struct run_options options;
    struct heap_size heap;
    double cost;    /* the time that it is expected to take, in replays of one event */
    char *path;     /* where it is stored */
    json_t *result; /* null until it is done */
};

/* The points of one manager on one trace. */
struct curve {
    const struct sweep_trace *trace;
    const struct manager_type *type;
    char *edition;         /* of the manager's library; empty if it has none */
    uint64_t minimum_heap; /* 0 until it is found, which is only if a point needs it */
    char *minimum_path;    /* where that is stored */
    GPtrArray *points;
    GQueue pending; /* the points that are neither done nor in a batch, the costliest first */
};

struct sweep {
    const char *folder;
    struct machine_spec machine;
    GPtrArray *types;
    bool types_are_named; /* by the user, so one that cannot run is refused and not skipped */
    GArray *heaps;
    unsigned oracles; /* a bit each; 0 for all that the trace supports */
    bool pages_heap_only, is_exact;
    bool is_study; /* it answers early, and gives a real malloc only the program's own frees */
    int jobs;
    unsigned grain; /* of the tapes; open_traces chooses it if it is 0 */
    GPtrArray *traces, *curves;
    json_t *options; /* the managers, heaps, oracles and paging, as text */
    json_t *skipped; /* a list of {trace, manager, reason} */
};

/* A file's name without its folder or ending. The caller frees it. */
char *short_name(const char *path);

/* The grain of tape that one manager needs in this sweep. */
unsigned grain_in_sweep(const struct sweep *sweep, const struct manager_type *type);

/* Makes their tapes, if the cache lacks them. The paths must outlive the sweep. */
void open_traces(struct sweep *sweep, char **trace_paths);

/* Lists the points, and loads those that the folder already has. */
void plan_sweep(struct sweep *sweep);

/* Runs and stores the rest. */
void run_sweep(struct sweep *sweep);

/* Replaces the folder's tables and sweep.json, and removes its report. */
void write_tables(const struct sweep *sweep);

void free_sweep(struct sweep *sweep);

#endif

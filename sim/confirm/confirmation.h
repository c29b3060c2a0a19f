/* A command, the managers that it is really run under, and what has been measured so far. */
#ifndef SIM_CONFIRM_CONFIRMATION_H
#define SIM_CONFIRM_CONFIRMATION_H

#include "sim/interface/manager.h"
#include "sim/tape/tape.h"
#include "support/json.h"

#include <glib.h>

enum measure {
    MEASURE_CPU,
    MEASURE_ELAPSED,
    MEASURE_RESIDENT,
    NATIVE_MEASURES,
    MEASURE_PAUSES = NATIVE_MEASURES,
    MEASURE_FULL_COLLECTIONS,
    MEASURE_PAUSE_TIME,
    MEASURES
};

struct sample {
    double values[MEASURES];
};

/* A malloc with one placement of free, or a collector with one heap. */
struct contender {
    const struct manager_type *type;
    enum oracle oracle;
    uint64_t heap_bytes;
    char *label;
    json_t *prediction; /* as describe_run gives it */
    GArray *samples;    /* one for each round */
    bool is_too_small;  /* a real run did not fit */
    bool needs_cxx_library;
};

struct confirmation {
    const struct tape *tape;
    char **command;
    char *program; /* the trace's; may be null */
    bool is_java;
    enum oracle oracle; /* unless it is the program's own, every measured run is under the shim */
    struct output scripts[ORACLE_COUNT]; /* each is written when first needed */
    off_t input_offset;                  /* negative unless standard input is a file */
    GPtrArray *contenders;
    json_t *cautions;
};

/* Adds a sentence for the result, unless it is there. */
void add_caution(struct confirmation *confirmation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether the trace is of a program that is linked with a malloc other than glibc's. */
bool has_other_malloc(const struct tape *tape);

/* Whether the trace misses the start or the end of its program's run. */
bool covers_part(const struct tape *tape);

struct confirmation confirmation_start(const struct tape *tape, char **command, enum oracle oracle);
void confirmation_free(struct confirmation *confirmation);

#endif

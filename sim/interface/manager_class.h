/* How a manager makes itself known, and how the user has configured it. */
#ifndef SIM_INTERFACE_MANAGER_CLASS_H
#define SIM_INTERFACE_MANAGER_CLASS_H

#include "sim/interface/operations.h"
#include "sim/interface/options.h"
#include "traces/sample.h"

struct manager;
struct manager_setup;
struct manager_type;

enum manager_kind { ALLOCATOR, COLLECTOR };

/* What is constant about a manager. */
struct manager_class {
    const char *name;
    enum manager_kind kind;
    const char *summary;
    struct manager *(*create)(const struct manager_setup *setup);

    /* The rest may be null or zero. */
    unsigned rank; /* lists go by rank, lowest first; those with none come last, by name */
    const struct manager_option *options; /* its own; ends with a null key */
    const char *const *operations;        /* its own, from DEFINE_OPERATIONS */

    /* The settings to calibrate it under, such as "bits=2:overflow=table", and then null. The first
     * sets the prices, and each later one prices the operations that no earlier one performs. None
     * may read the clocks. If this is null, the defaults alone serve. */
    const char *const *calibrations;

    /* Returns null, or why the choices cannot go together. */
    const char *(*conflict)(struct choices choices);

    /* Whether it reads the clocks under these choices, apart from sizing its heap. */
    bool (*reads_clocks)(struct choices choices);

    bool has_layout; /* so it needs a tape with every word on it */
    bool asks_sites; /* so it may call next_site, and read the sites' names */

    /* For a manager that is a library of this computer's. The first returns null, or what to
     * install; the second, text that changes whenever the library does. The caller frees both. */
    char *(*missing)(const struct manager_type *type);
    char *(*edition)(const struct manager_type *type);
};

/* For a class's `calibrations`. */
#define CALIBRATIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum activity { BETWEEN_PAUSES, IN_PAUSES, ACTIVITIES };

/* A class as the user has configured it. find_manager makes these. */
struct manager_type {
    const struct manager_class *class;
    const char *name; /* the class's or the library's, then each setting that is not the default */
    const struct manager_option *options; /* the class's own, then those of its kind */
    uint64_t chosen[MAX_OPTIONS];         /* for each, its number or the index of its choice */
    const char *library;                  /* a real library's path, if the user gave one */
    const char *const *variables;   /* null, or NAME=VALUE for its environment, and then null */
    double prices[OPERATION_COUNT]; /* in instructions; 0 for an operation that has none */
    struct core_sample samples[ACTIVITIES]; /* of its own code; all 0 if there is none */
};

/* Every class that has registered, in order of rank, and then null. */
const struct manager_class *const *manager_classes(void);

/* Returns null if no class has that name, in any case. */
const struct manager_class *find_class(const char *name);

void register_class(const struct manager_class *class);

/* Defines a class from its fields, and registers it as the program starts. */
#define DEFINE_MANAGER(identifier, ...)                                                            \
    static const struct manager_class identifier##_class = {__VA_ARGS__};                          \
    __attribute__((constructor)) static void register_##identifier(void)                           \
    {                                                                                              \
        register_class(&identifier##_class);                                                       \
    }

static inline struct choices choices_of(const struct manager_type *type)
{
    return (struct choices){type->options, type->chosen};
}

/* The bytes of allocation that an allocator's frees wait for; 0 for a collector. */
static inline uint64_t chosen_delay(const struct manager_type *type)
{
    return type->class->kind == ALLOCATOR ? option_value(choices_of(type), "delay", 0) : 0;
}

static inline enum sizing_rule chosen_sizing(struct choices choices)
{
    return option_value(choices, "sizing", SIZING_FIXED);
}

/* Whether its decisions depend on the machine. */
static inline bool reads_clocks(const struct manager_type *type)
{
    return chosen_sizing(choices_of(type)) != SIZING_FIXED ||
           (type->class->reads_clocks && type->class->reads_clocks(choices_of(type)));
}

/* A real library keeps no header here, has no native copy, and needs no calibration. */
static inline bool is_real(const struct manager_type *type)
{
    return type->class->edition;
}

#endif

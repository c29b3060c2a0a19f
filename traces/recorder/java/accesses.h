/* Turns the VM's accesses into events. */
#ifndef TRACES_RECORDER_JAVA_ACCESSES_H
#define TRACES_RECORDER_JAVA_ACCESSES_H

#include "traces/recorder/java/births.h"

#include <pub_tool_xarray.h>

struct java_thread {
    Addr record; /* the VM's, or 0 */
    struct nursery nursery;
    XArray *early_stores; /* of struct access: to an object whose class is not yet stored */
    Addr thread_list;     /* in which `record` was looked for */
    ULong sampled_at;     /* the bytes allocated when its frames were last sampled */
    bool is_aside;        /* it is doing the agent's work */
};

/* Accesses are ignored while this is null. */
extern struct java_thread *running;

/* Emits a use if an object starts at this address of the heap. */
void use_reference(Addr value);

/* Returns how many records were accesses to objects. */
SizeT translate_accesses(const struct access *access, const struct access *end);

/* The same for a part of the run that is not in the trace. */
void follow_only_collections(const struct access *access, const struct access *end);

#endif

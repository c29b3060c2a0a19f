/* Turns the VM's accesses into events. */
#ifndef TRACES_RECORDER_JAVA_ACCESSES_H
#define TRACES_RECORDER_JAVA_ACCESSES_H

#include "traces/recorder/java/births.h"

/* The running thread's. Accesses are ignored while it is null. */
extern struct nursery *running_nursery;

/* The bytes of old objects that entered the trace after it began. */
extern SizeT late_survivor_bytes;

/* The object that holds an address, which may be anything; 0 if there is none. */
uint32_t find_object(Addr address);

/* Emits a use if an object starts at this address of the heap. */
void use_reference(Addr value);

/* Returns how many records were accesses to objects. */
SizeT translate_accesses(const struct access *access, const struct access *end);

#endif

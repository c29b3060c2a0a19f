/* Follows the VM's Serial collector, which moves objects and frees them. None of its work is in the
 * trace.
 *
 * It leaves each survivor's new address in the first word of the old copy. A young collection does
 * so after copying. A full one first marks all survivors, and then gives each its address, or if it
 * stays a plain header, before any moves. */
#ifndef TRACES_RECORDER_JAVA_COLLECTIONS_H
#define TRACES_RECORDER_JAVA_COLLECTIONS_H

#include "traces/recorder/system.h"

struct collections {
    bool is_under_way;
    ULong young, full;  /* that have ended */
    ULong instructions; /* of them all */
};

extern struct collections collections;

/* Each takes a reading of the log's counter. */
void start_collection(uint64_t progress);
void finish_collection(uint64_t progress);

/* For each word that is stored to the heap in between. */
void follow_collector(Addr address, uint64_t word);

#endif

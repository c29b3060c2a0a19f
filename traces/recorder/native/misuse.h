/* Reports of a program's memory errors. The trace leaves the faulty operation out. */
#ifndef TRACES_RECORDER_NATIVE_MISUSE_H
#define TRACES_RECORDER_NATIVE_MISUSE_H

#include "traces/recorder/access_log.h"

/* For an access to the heap that starts in no allocated block. */
void report_stray_access(const struct access *access);

/* For a free or realloc of a heap address that starts no allocated block. */
void report_bad_free(Addr address);

ULong memory_errors(void);

#endif

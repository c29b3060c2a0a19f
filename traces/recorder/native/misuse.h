/* Reports of a program's memory errors. The trace leaves the faulty operation out. */
#ifndef TRACES_RECORDER_NATIVE_MISUSE_H
#define TRACES_RECORDER_NATIVE_MISUSE_H

#include "traces/recorder/access_log.h"

/* For an access to the heap that starts in no allocated block. */
void report_stray_access(const struct access *access);

/* The same, when the access is the kernel's. */
void report_stray_buffer(Addr address);

/* For a free or realloc of an address that starts no allocated block. */
void report_bad_free(Addr address);

ULong memory_errors(void);

#endif

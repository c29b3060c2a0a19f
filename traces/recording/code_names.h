/* Names places in programs from their debugging information, by way of binutils' addr2line. */
#ifndef TRACES_RECORDING_CODE_NAMES_H
#define TRACES_RECORDING_CODE_NAMES_H

#include <stdint.h>

#define NAMING_PROGRAM "addr2line"

/* "FUNCTION (FILE:LINE)" for each function inlined at that offset and then for `symbol`, which
 * holds it, with " < " between. Empty if the line is not known. It names no folder. The caller
 * frees it. */
char *name_code(const char *path, uint64_t offset, const char *symbol);

/* Ends the processes that name_code has started. */
void stop_naming_code(void);

#endif

/* Names places in programs from their debugging information, by way of LLVM's symbolizer. Binutils'
 * addr2line loses the functions that clang inlines, and with them the user's own line. */
#ifndef TRACES_RECORDING_CODE_NAMES_H
#define TRACES_RECORDING_CODE_NAMES_H

#include <stdint.h>

#define NAMING_PROGRAM "llvm-symbolizer"

/* A frame for each function inlined at that offset and then for `symbol`, which holds it, with
 * " < " between. A frame is "FUNCTION (FILE:LINE)", or without a line "FUNCTION (PROGRAM)". Code of
 * the system's or of a language's library has square brackets in place of the round ones. It names
 * no folder. The caller frees it. */
char *name_code(const char *path, bool has_lines, uint64_t offset, const char *symbol);

/* Ends the processes that name_code has started. */
void stop_naming_code(void);

#endif

/* A binary trace is a preamble, a frame for each block of events, and an empty frame that marks
 * it complete. traces/encoding.h and traces/planes.h have the inside of a block. */
#ifndef TRACES_BINARY_FORMAT_H
#define TRACES_BINARY_FORMAT_H

#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are stored as the host has them");

#define TRACE_MAGIC "\x89HST\r\n\x1a\n"
#define TRACE_VERSION 1

struct trace_preamble {
    char magic[8];
    uint32_t version;
};

#endif

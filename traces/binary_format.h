/* A binary trace is a preamble, a frame for each block of events, and an empty frame that marks
 * it complete. traces/encoding.h and traces/planes.h have the inside of a block. */
#ifndef TRACES_BINARY_FORMAT_H
#define TRACES_BINARY_FORMAT_H

#include <stdint.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are stored as the host has them");

#define TRACE_MAGIC "\x89HST\r\n\x1a\n"

/* Version 2 adds kinds of event to version 1, and changes none. */
#define TRACE_VERSION 2

struct trace_preamble {
    [[gnu::nonstring]] char magic[8];
    uint32_t version;
};

/* What a frame's checksum takes for its position. From version 2 on it includes the version, so
 * that damage which turns one version into another shows. */
static inline uint64_t salted_position(uint64_t position, uint32_t version)
{
    return position + ((uint64_t)(version - 1) << 56);
}

#endif

/* Streams the blocks of a binary trace, refusing any that is damaged or missing. */
#ifndef TRACES_BINARY_READER_H
#define TRACES_BINARY_READER_H

#include "support/frames.h"
#include "support/input.h"
#include "traces/encoding.h"

struct binary_reader {
    struct input *input;
    uint32_t version;
    uint64_t block_number; /* from 1 */
    uint64_t block_position;
    uint64_t next_position;
    char *payload;
    uint32_t *planes;
    uint64_t *words;
    const uint64_t *end; /* of the current block */
};

bool is_binary_trace(struct input *input);
struct binary_reader binary_reader_open(struct input *input);
void binary_reader_close(struct binary_reader *reader);

/* Loads the next block into [words, end). Returns false after the last, or at the damage if
 * the input is being salvaged. */
bool binary_reader_next_block(struct binary_reader *reader);

[[noreturn]] void binary_reader_fail(const struct binary_reader *reader, const char *cause);

#endif

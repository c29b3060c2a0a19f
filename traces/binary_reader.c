#include "traces/binary_reader.h"

#include "support/fail.h"
#include "traces/binary_format.h"
#include "traces/planes.h"

#include <glib.h>

#define BLOCK_BYTES (BLOCK_WORDS * sizeof(uint64_t))
#define MAX_PAYLOAD_BYTES frame_payload_bound(BLOCK_BYTES)

bool is_binary_trace(struct input *input)
{
    return input_peek(input) == (unsigned char)TRACE_MAGIC[0];
}

struct binary_reader binary_reader_open(struct input *input)
{
    struct trace_preamble preamble;
    if (input_read(input, &preamble, sizeof preamble) < sizeof preamble)
        fail("%s: truncated inside its first %zu bytes", input->name, sizeof preamble);
    if (memcmp(preamble.magic, TRACE_MAGIC, sizeof preamble.magic) != 0)
        fail("%s: not a heapsim trace, or damaged in its first 8 bytes", input->name);
    if (preamble.version != TRACE_VERSION)
        fail("%s: has format version %u and this heapsim reads up to %d: the file is newer, or "
             "damaged at byte 8",
             input->name, preamble.version, TRACE_VERSION);
    return (struct binary_reader){.input = input,
                                  .next_position = sizeof preamble,

                                  .payload = g_malloc(MAX_PAYLOAD_BYTES),
                                  .planes = g_malloc(BLOCK_BYTES),
                                  .words = g_new0(uint64_t, BLOCK_WORDS + MAX_FIXED_WORDS)};
}

void binary_reader_close(struct binary_reader *reader)
{
    g_free(reader->payload);
    g_free(reader->planes);
    g_free(reader->words);
}

void binary_reader_fail(const struct binary_reader *reader, const char *cause)
{
    fail("%s: block %lu at byte %lu: %s", reader->input->name, reader->block_number,
         reader->block_position, cause);
}

static void read_exactly(struct binary_reader *reader, void *data, size_t bytes)
{
    if (input_read(reader->input, data, bytes) < bytes)
        binary_reader_fail(reader, "truncated: the file ends before the trace does");
    reader->next_position += bytes;
}

bool binary_reader_next_block(struct binary_reader *reader)
{
    reader->block_number++;
    reader->block_position = reader->next_position;

    struct frame_header header;
    read_exactly(reader, &header, sizeof header);
    if (header.stored_bytes > MAX_PAYLOAD_BYTES || header.bytes > BLOCK_BYTES ||
        header.bytes % sizeof(uint64_t))
        binary_reader_fail(reader, "damaged: its length is impossible");
    read_exactly(reader, reader->payload, header.stored_bytes);
    if (!frame_unpack(CODEC_SMALL, &header, reader->block_position, reader->payload,
                      reader->planes))
        binary_reader_fail(reader, "damaged: its checksum does not match");
    if (!header.bytes && input_peek(reader->input) >= 0)
        binary_reader_fail(reader, "damaged: more bytes follow the end of the trace");
    join_planes(reader->words, reader->planes, header.bytes / sizeof(uint64_t));
    reader->end = reader->words + header.bytes / sizeof(uint64_t);
    return header.bytes > 0;
}

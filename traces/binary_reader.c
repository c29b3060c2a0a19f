#include "traces/binary_reader.h"

#include "support/fail.h"
#include "support/progress.h"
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
    if (!preamble.version || preamble.version > TRACE_VERSION)
        fail("%s: has format version %u and this heapsim reads up to %d: the file is newer, or "
             "damaged at byte 8",
             input->name, preamble.version, TRACE_VERSION);
    if (input->progress)
        start_pass(input->progress);
    return (struct binary_reader){.input = input,
                                  .version = preamble.version,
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

static char *locate(const struct binary_reader *reader, const char *cause)
{
    return g_strdup_printf("block %lu at byte %lu: %s", reader->block_number,
                           reader->block_position, cause);
}

void binary_reader_fail(const struct binary_reader *reader, const char *cause)
{
    fail("%s: %s", reader->input->name, locate(reader, cause));
}

static bool read_exactly(struct binary_reader *reader, void *data, size_t bytes)
{
    reader->next_position += bytes;
    return input_read(reader->input, data, bytes) == bytes;
}

/* Fills the planes. Returns null, or what is wrong with the frame. */
static const char *read_frame(struct binary_reader *reader, struct frame_header *header)
{
    if (!read_exactly(reader, header, sizeof *header))
        return "truncated: the file ends before the trace does";
    if (header->stored_bytes > MAX_PAYLOAD_BYTES || header->bytes > BLOCK_BYTES ||
        header->bytes % sizeof(uint64_t))
        return "damaged: its length is impossible";
    if (!read_exactly(reader, reader->payload, header->stored_bytes))
        return "truncated, or damaged in its length: the file ends before the block does";
    if (!frame_unpack(CODEC_SMALL, header, salted_position(reader->block_position, reader->version),
                      reader->payload, reader->planes))
        return "damaged: its checksum does not match";
    if (!header->bytes && input_peek(reader->input) >= 0)
        return "damaged: more bytes follow the end of the trace";
    return NULL;
}

bool binary_reader_next_block(struct binary_reader *reader)
{
    reader->block_number++;
    reader->block_position = reader->next_position;
    if (reader->input->progress)
        tell_reading(reader->input->progress, reader->input->name, reader->block_position);

    struct frame_header header;
    const char *damage = read_frame(reader, &header);
    if (damage && reader->block_number == 1 && reader->input->salvages)
        fail("%s: %s; no whole block comes before it, so nothing can be salvaged",
             reader->input->name, locate(reader, damage));
    if (damage) {
        input_report_damage(reader->input, locate(reader, damage));
        return false;
    }
    join_planes(reader->words, reader->planes, header.bytes / sizeof(uint64_t));
    reader->end = reader->words + header.bytes / sizeof(uint64_t);
    return header.bytes > 0;
}

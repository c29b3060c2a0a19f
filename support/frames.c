#include "support/frames.h"

#include "support/fail.h"

#include <glib.h>
#include <lz4.h>
#include <xxhash.h>
#include <zstd.h>

enum { ZSTD_LEVEL = 1 };

static uint64_t checksum(const struct frame_header *header, uint64_t position, const void *payload)
{
    uint64_t seed = XXH3_64bits_withSeed(header, offsetof(struct frame_header, checksum), position);
    return XXH3_64bits_withSeed(payload, header->stored_bytes, seed);
}

size_t frame_payload_bound(size_t bytes)
{
    return MAX(ZSTD_compressBound(bytes), (size_t)LZ4_compressBound((int)bytes));
}

void frame_write(struct frame_writer *writer, const void *data, size_t bytes)
{
    if (bytes > LZ4_MAX_INPUT_SIZE)
        fail("cannot write %s: a block exceeds 2 GB", writer->output->path);
    size_t room = frame_payload_bound(bytes);
    array_reserve(writer->payload, room);
    size_t stored =
        writer->codec == CODEC_SMALL
            ? ZSTD_compress(writer->payload.items, room, data, bytes, ZSTD_LEVEL)
            : (size_t)LZ4_compress_default(data, writer->payload.items, (int)bytes, (int)room);
    if (ZSTD_isError(stored))
        fail("cannot compress %s: %s", writer->output->path, ZSTD_getErrorName(stored));

    struct frame_header header = {.stored_bytes = stored, .bytes = bytes};
    header.checksum = checksum(&header, writer->position, writer->payload.items);
    output_write(writer->output, &header, sizeof header);
    output_write(writer->output, writer->payload.items, stored);
    writer->position += sizeof header + stored;
}

void frame_writer_free(struct frame_writer *writer)
{
    array_free(writer->payload);
}

bool frame_unpack(enum codec codec, const struct frame_header *header, uint64_t position,
                  const void *payload, void *data)
{
    if (header->checksum != checksum(header, position, payload))
        return false;
    if (codec == CODEC_SMALL)
        return ZSTD_decompress(data, header->bytes, payload, header->stored_bytes) == header->bytes;
    return LZ4_decompress_safe(payload, data, (int)header->stored_bytes, (int)header->bytes) ==
           (int)header->bytes;
}

#include "support/frames.h"

#include "support/fail.h"

#include <xxhash.h>

static uint64_t checksum(const struct frame_header *header, uint64_t position, const void *payload)
{
    uint64_t seed = XXH3_64bits_withSeed(header, offsetof(struct frame_header, checksum), position);
    return XXH3_64bits_withSeed(payload, header->stored_bytes, seed);
}

void frame_write(struct frame_writer *writer, const void *data, size_t bytes)
{
    if (!writer->context)
        writer->context = ZSTD_createCCtx();
    if (ZSTD_compressBound(bytes) > UINT32_MAX)
        fail("cannot write %s: a block exceeds 4 GB", writer->output->path);
    array_reserve(writer->payload, ZSTD_compressBound(bytes));
    size_t stored = ZSTD_compressCCtx(writer->context, writer->payload.items,
                                      writer->payload.capacity, data, bytes, writer->level);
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
    ZSTD_freeCCtx(writer->context);
    array_free(writer->payload);
}

bool frame_unpack(ZSTD_DCtx *context, const struct frame_header *header, uint64_t position,
                  const void *payload, void *data)
{
    return header->checksum == checksum(header, position, payload) &&
           ZSTD_decompressDCtx(context, data, header->bytes, payload, header->stored_bytes) ==
               header->bytes;
}

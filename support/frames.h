/* A frame is a run of bytes, compressed and checksummed on its own. The checksum also covers the
 * header and the frame's position in its file, so frames that are dropped or swapped show too. */
#ifndef SUPPORT_FRAMES_H
#define SUPPORT_FRAMES_H

#include "support/files.h"
#include "support/memory.h"

enum codec {
    CODEC_SMALL, /* zstd, for what people store */
    CODEC_FAST   /* LZ4, for what is read hundreds of times and then thrown away */
};

struct frame_header {
    uint32_t stored_bytes; /* of the payload that follows */
    uint32_t bytes;        /* once decompressed */
    uint64_t checksum;
};

struct frame_writer {
    struct output *output;
    enum codec codec;
    uint64_t position; /* of the next frame, in bytes from the start of the file */
    ARRAY(char) payload;
};

/* The most that so many bytes can take once compressed. */
size_t frame_payload_bound(size_t bytes);

void frame_write(struct frame_writer *writer, const void *data, size_t bytes);
void frame_writer_free(struct frame_writer *writer);

/* Fills header->bytes at `data`. Returns false if the frame is damaged. */
bool frame_unpack(enum codec codec, const struct frame_header *header, uint64_t position,
                  const void *payload, void *data);

#endif

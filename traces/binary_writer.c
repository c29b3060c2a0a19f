#include "traces/binary_writer.h"

#include "support/frames.h"
#include "traces/binary_format.h"
#include "traces/encoding.h"
#include "traces/planes.h"

struct binary_writer {
    struct frame_writer frames;
    uint32_t clock;
    uint64_t *next;
    uint64_t words[BLOCK_WORDS];
    uint32_t planes[2 * BLOCK_WORDS];
};

struct binary_writer *binary_writer_continue(struct output *output, uint64_t position)
{
    struct binary_writer *writer = memory_reserve(sizeof *writer);
    writer->frames = (struct frame_writer){.output = output,
                                           .codec = CODEC_SMALL,
                                           .position = salted_position(position, TRACE_VERSION)};
    writer->next = writer->words;
    return writer;
}

struct binary_writer *binary_writer_open(struct output *output)
{
    struct trace_preamble preamble = {TRACE_MAGIC, TRACE_VERSION};
    output_write(output, &preamble, sizeof preamble);
    return binary_writer_continue(output, sizeof preamble);
}

uint64_t binary_writer_position(const struct binary_writer *writer)
{
    return writer->frames.position - salted_position(0, TRACE_VERSION);
}

static void write_block(struct binary_writer *writer, const uint64_t *words, size_t count)
{
    split_planes(writer->planes, words, count);
    if (count)
        frame_write(&writer->frames, writer->planes, count * sizeof *words);
}

static void flush(struct binary_writer *writer)
{
    write_block(writer, writer->words, writer->next - writer->words);
    writer->next = writer->words;
}

bool binary_writer_has_room(const struct binary_writer *writer, const struct event *event)
{
    return writer->next - writer->words + event_room(event) <= BLOCK_WORDS;
}

void binary_writer_add(struct binary_writer *writer, const struct event *event)
{
    if (!binary_writer_has_room(writer, event))
        flush(writer);
    writer->next = encode_event(writer->next, writer->clock, event);
    writer->clock += event->kind == EVENT_NEW || event->kind == EVENT_REALLOC;
}

void binary_writer_add_block(struct binary_writer *writer, const uint64_t *words, size_t count)
{
    flush(writer);
    write_block(writer, words, count);
}

void binary_writer_close(struct binary_writer *writer)
{
    flush(writer);
    frame_write(&writer->frames, NULL, 0);
    binary_writer_abandon(writer);
}

void binary_writer_abandon(struct binary_writer *writer)
{
    frame_writer_free(&writer->frames);
    memory_release(writer, sizeof *writer);
}

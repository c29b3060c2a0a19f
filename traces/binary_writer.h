/* Writes a binary trace. It checks nothing: the oracle pass judges every trace that it reads. */
#ifndef TRACES_BINARY_WRITER_H
#define TRACES_BINARY_WRITER_H

#include "support/files.h"
#include "traces/event.h"

struct binary_writer;

struct binary_writer *binary_writer_open(struct output *output);

/* Goes on with a trace whose first `position` bytes another writer has made. */
struct binary_writer *binary_writer_continue(struct output *output, uint64_t position);

/* The bytes of the trace so far, less events that wait for their block to fill. */
uint64_t binary_writer_position(const struct binary_writer *writer);

void binary_writer_add(struct binary_writer *writer, const struct event *event);

/* If so, adding the event writes nothing to the output. */
bool binary_writer_has_room(const struct binary_writer *writer, const struct event *event);

/* Adds up to BLOCK_WORDS of whole events that a recorder has encoded itself. The writer does not
 * follow their clock, so events added singly after this may not name objects. */
void binary_writer_add_block(struct binary_writer *writer, const uint64_t *words, size_t count);

/* Marks the trace complete and frees the writer. The caller commits the output. */
void binary_writer_close(struct binary_writer *writer);

/* Frees the writer and leaves the trace incomplete. */
void binary_writer_abandon(struct binary_writer *writer);

#endif

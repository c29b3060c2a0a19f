#include "traces/recording/spool.h"

#include "support/fail.h"
#include "traces/binary_writer.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

/* Positions are those in the whole trace. The file holds the bytes from `start` on. */
struct spool {
    const char *trace_path;
    struct spool *parent;
    uint64_t start;
    struct output file;
    struct binary_writer *writer; /* null once the file has become the trace */
    bool has_blocks;
    unsigned references;
};

struct spool *spool_start(const char *trace_path, struct spool *parent)
{
    struct spool *spool = g_new(struct spool, 1);
    bool is_device = g_file_test(trace_path, G_FILE_TEST_EXISTS) &&
                     !g_file_test(trace_path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
    *spool = (struct spool){.trace_path = trace_path,
                            .parent = parent,
                            .start = parent ? binary_writer_position(parent->writer) : 0,
                            .file = is_device ? output_open_scratch() : output_open(trace_path),
                            .references = 1};
    spool->writer = parent ? binary_writer_continue(&spool->file, spool->start)
                           : binary_writer_open(&spool->file);
    if (parent)
        parent->references++;
    return spool;
}

void spool_drop(struct spool *spool)
{
    while (spool && !--spool->references) {
        struct spool *parent = spool->parent;
        if (spool->writer) {
            binary_writer_abandon(spool->writer);
            output_discard(&spool->file);
        }
        g_free(spool);
        spool = parent;
    }
}

void spool_add_block(struct spool *spool, const uint64_t *words, size_t count)
{
    binary_writer_add_block(spool->writer, words, count);
    spool->has_blocks = true;
}

bool spool_has_blocks(const struct spool *spool)
{
    return spool->has_blocks;
}

static void copy_up_to(struct spool *spool, uint64_t end, struct output *output)
{
    static char piece[1 << 20];
    if (spool->parent)
        copy_up_to(spool->parent, spool->start, output);
    output_flush(&spool->file);
    for (uint64_t at = spool->start; at < end;) {
        ssize_t bytes = pread(fileno(spool->file.stream), piece, MIN(sizeof piece, end - at),
                              (off_t)(at - spool->start));
        if (bytes <= 0)
            fail("cannot read the recording back: %s", g_strerror(errno));
        output_write(output, piece, bytes);
        at += bytes;
    }
}

static void finish(struct binary_writer *writer, struct output *output, const char *notes)
{
    g_auto(GStrv) lines = g_strsplit(notes, "\n", -1);
    for (char **line = lines; *line; line++)
        binary_writer_add(
            writer, &(struct event){.kind = EVENT_NOTE, .data = *line, .bytes = strlen(*line)});
    binary_writer_close(writer);
    output_commit(output);
}

void spool_save(struct spool *spool, const char *path, const char *notes)
{
    if (!spool->parent && spool->references == 1 && spool->file.staging_path &&
        g_str_equal(path, spool->trace_path)) {
        finish(g_steal_pointer(&spool->writer), &spool->file, notes);
        return;
    }
    struct output output = output_open(path);
    uint64_t end = binary_writer_position(spool->writer);
    copy_up_to(spool, end, &output);
    finish(binary_writer_continue(&output, end), &output, notes);
}

#include "sim/tape/tape.h"

#include "sim/tape/writer.h"
#include "support/cache_folder.h"
#include "support/fail.h"
#include "support/fingerprints.h"
#include "support/progress.h"
#include "traces/notes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A tape that is shorter than this, and quicker to make, would only litter the cache. */
enum { FEWEST_CACHED_EVENTS = 200000, LEAST_CACHED_MICROSECONDS = 5000 };

static bool tells_progress;

void tell_progress_of_tapes(void)
{
    tells_progress = true;
}

[[noreturn]] static void discard_damaged(const struct tape *tape)
{
    if (tape->cache_path)
        unlink(tape->cache_path);
    fail("%s: its cached tape was damaged and has been removed; run the command again", tape->name);
}

static void read_at(const struct tape *tape, uint64_t position, void *data, size_t bytes)
{
    if (pread(tape->descriptor, data, bytes, (off_t)position) != (ssize_t)bytes)
        discard_damaged(tape);
}

size_t frame_cursor_next(struct frame_cursor *cursor)
{
    read_at(cursor->tape, cursor->position, &cursor->header, sizeof cursor->header);
    cursor->position += sizeof cursor->header + cursor->header.stored_bytes;
    return cursor->header.bytes;
}

void frame_cursor_unpack(struct frame_cursor *cursor, void *data)
{
    uint64_t start = cursor->position - cursor->header.stored_bytes;
    array_reserve(cursor->payload, cursor->header.stored_bytes);
    read_at(cursor->tape, start, cursor->payload.items, cursor->header.stored_bytes);
    if (!frame_unpack(CODEC_FAST, &cursor->header, start - sizeof cursor->header,
                      cursor->payload.items, data))
        discard_damaged(cursor->tape);
}

void frame_cursor_free(struct frame_cursor *cursor)
{
    array_free(cursor->payload);
}

static void *read_frame(struct frame_cursor *cursor)
{
    void *data = g_malloc(frame_cursor_next(cursor));
    frame_cursor_unpack(cursor, data);
    return data;
}

static void read_summary(struct tape *tape)
{
    struct frame_cursor cursor = {.tape = tape};
    uint64_t end = lseek(tape->descriptor, 0, SEEK_END);
    read_at(tape, end - sizeof cursor.position, &cursor.position, sizeof cursor.position);
    tape->summary = read_frame(&cursor);
    tape->shapes = read_frame(&cursor);
    tape->runs = read_frame(&cursor);
    tape->notes = read_frame(&cursor);
    tape->site_names_position = cursor.position;
    frame_cursor_free(&cursor);
}

char **tape_site_names(const struct tape *tape)
{
    struct frame_cursor cursor = {.tape = tape, .position = tape->site_names_position};
    g_autofree char *lines = read_frame(&cursor);
    frame_cursor_free(&cursor);
    return g_strsplit(lines, "\n", -1);
}

static void make_tape(struct tape *tape, struct trace_file *trace)
{
    gint64 start = g_get_monotonic_time();
    struct input input = trace_file_as_binary(trace);
    struct stat status;
    struct reading_progress progress = {fstat(trace->descriptor, &status) ? 0 : status.st_size};
    input.progress = tells_progress ? &progress : NULL;
    struct tape_draft draft = draft_tape(&input);
    if (total_events(&draft.history.totals) < FEWEST_CACHED_EVENTS &&
        g_get_monotonic_time() - start < LEAST_CACHED_MICROSECONDS)
        g_clear_pointer(&tape->cache_path, g_free);
    if (tape->cache_path)
        trim_cache_folder();

    struct output output =
        tape->cache_path ? output_open_optional(tape->cache_path) : output_open_scratch();
    write_tape(&draft, &input, tape->grain, &output);
    tape->descriptor = dup(fileno(output.stream));
    output_commit(&output);
    input_close(&input);
}

static bool find_cached(struct tape *tape, unsigned grain)
{
    g_autofree char *key =
        g_strdup_printf("tape.%s-%s-%u", tape->checksum, tape_fingerprint, grain);
    g_free(tape->cache_path);
    tape->grain = grain;
    tape->cache_path = cache_entry_path(key);
    tape->descriptor = tape->cache_path ? open(tape->cache_path, O_RDONLY | O_CLOEXEC) : -1;
    return tape->descriptor >= 0;
}

struct tape *tape_open(const char *trace_path, unsigned grain)
{
    struct tape *tape = g_new0(struct tape, 1);
    struct trace_file trace = trace_file_open(trace_path);
    tape->name = g_strdup(trace_path);
    trace_file_checksum(&trace, tape->checksum);
    if (grain == ANY_GRAIN ? find_cached(tape, SAMPLED_GRAIN) || find_cached(tape, USUAL_GRAIN)
                           : find_cached(tape, grain))
        futimens(tape->descriptor, NULL); /* recently used entries stay longest */
    else
        make_tape(tape, &trace);
    tape->trace = g_memdup2(&(struct trace_file){tape->name, trace.descriptor}, sizeof trace);
    read_summary(tape);
    warn_if_partial(tape->name, tape->notes);
    return tape;
}

void tape_close(struct tape *tape)
{
    close(tape->descriptor);
    trace_file_close(tape->trace);
    g_free(tape->trace);
    g_free(tape->name);
    g_free(tape->cache_path);
    g_free(tape->summary);
    g_free(tape->shapes);
    g_free(tape->runs);
    g_free(tape->notes);
    g_free(tape);
}

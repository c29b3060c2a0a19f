#include "allocators/real/log.h"

#include "allocators/real/launch.h"
#include "allocators/real/script.h"
#include "sim/replay/key.h"
#include "support/cache_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A search's trials are not worth keeping. */
static char *entry_path(const struct tape *tape, const struct run_options *run, unsigned grain)
{
    if (!grain)
        return NULL;
    g_autofree char *details = g_strdup_printf("log %d %lu %u %a", run_oracle(run), run->heap_bytes,
                                               grain, program_speed(run));
    g_autofree char *inputs = run_key(tape, run->type, NULL, details);
    g_autofree char *key = g_strconcat("log.", inputs, NULL);
    return cache_entry_path(key);
}

static bool find_log(struct library_log *log)
{
    int descriptor = log->file.cache_path ? open(log->file.cache_path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    uint64_t limits[2];
    if (lseek(descriptor, -(off_t)sizeof limits, SEEK_END) < 0 ||
        read(descriptor, limits, sizeof limits) != sizeof limits || limits[0] != ~limits[1]) {
        close(descriptor);
        return false;
    }
    futimens(descriptor, NULL); /* recently used entries stay longest */
    log->file.descriptor = descriptor;
    log->address_limit = limits[0];
    return true;
}

static void make_log(struct library_log *log, const struct tape *tape,
                     const struct run_options *run)
{
    const char *path = log->file.cache_path;
    if (path)
        trim_cache_folder();
    struct output output = path ? output_open_optional(path) : output_open_scratch();
    struct frame_writer frames = {.output = &output, .codec = CODEC_FAST};
    log->address_limit = run_library(tape, run, log->grain, &frames);
    uint64_t limits[] = {log->address_limit, ~log->address_limit};
    output_write(&output, limits, sizeof limits);
    log->file.descriptor = fcntl(fileno(output.stream), F_DUPFD_CLOEXEC, 0);
    output_commit(&output);
    frame_writer_free(&frames);
}

struct library_log *library_log_open(const struct tape *tape, const struct run_options *run)
{
    unsigned grain = run->machine ? grain_for(run->machine, run->type) : 0;
    struct library_log *log = g_new(struct library_log, 1);
    *log = (struct library_log){
        .grain = grain,
        .file = {.name = tape->name, .cache_path = entry_path(tape, run, grain)},
        .cursor.tape = &log->file};
    if (!find_log(log))
        make_log(log, tape, run);
    return log;
}

void library_log_next_frame(struct library_log *log)
{
    size_t count = frame_cursor_next(&log->cursor) / sizeof *log->words.items;
    array_reserve(log->words, count + 1);
    frame_cursor_unpack(&log->cursor, log->words.items);
    log->next = log->words.items;
    log->end = log->next + count;
}

void library_log_close(struct library_log *log)
{
    close(log->file.descriptor);
    g_free(log->file.cache_path);
    frame_cursor_free(&log->cursor);
    array_free(log->words);
    g_free(log);
}

#include "traces/open.h"

#include "support/fail.h"
#include "support/memory.h"
#include "traces/binary_reader.h"
#include "traces/read.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Returns a descriptor of the binary copy, and closes the input. */
static int convert_to_scratch(struct input *input)
{
    struct output scratch = output_open_scratch();
    g_free(convert_trace(choose_trace_format(input, NULL), input, &scratch));
    int descriptor = dup(fileno(scratch.stream));
    output_commit(&scratch);
    input_close(input);
    return descriptor;
}

struct trace_file trace_file_open(const char *path)
{
    struct stat status;
    if (g_str_equal(path, "-") || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        struct input input = input_open(path);
        const char *name = input.name;
        return (struct trace_file){name, convert_to_scratch(&input)};
    }
    struct trace_file trace = {path, open(path, O_RDONLY | O_CLOEXEC)};
    if (trace.descriptor < 0)
        fail("cannot open %s: %s", path, g_strerror(errno));
    return trace;
}

void trace_file_close(struct trace_file *trace)
{
    close(trace->descriptor);
}

void trace_file_checksum(const struct trace_file *trace, char checksum[CHECKSUM_LETTERS + 1])
{
    char piece[1 << 16];
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        fail_for_memory(1);
    XXH3_128bits_reset(state);
    ssize_t count;
    for (off_t at = 0; (count = pread(trace->descriptor, piece, sizeof piece, at)) > 0; at += count)
        XXH3_128bits_update(state, piece, count);
    if (count < 0)
        fail("cannot read %s: %s", trace->name, g_strerror(errno));
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    snprintf(checksum, CHECKSUM_LETTERS + 1, "%016lx%016lx", hash.high64, hash.low64);
}

static struct input from_start(const struct trace_file *trace)
{
    lseek(trace->descriptor, 0, SEEK_SET);
    return input_attach(dup(trace->descriptor), trace->name);
}

struct input trace_file_as_binary(struct trace_file *trace)
{
    struct input input = from_start(trace);
    if (is_binary_trace(&input))
        return input;
    close(trace->descriptor);
    trace->descriptor = convert_to_scratch(&input);
    return from_start(trace);
}

#include "support/files.h"

#include "support/fail.h"
#include "support/interruptions.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static void remove_staged(const struct output *output)
{
    int cause = errno;
    if (output->staging_path)
        unlink(output->staging_path);
    errno = cause;
}

[[noreturn]] static void fail_to_write(const struct output *output)
{
    remove_staged(output);
    fail("cannot write %s: %s", output->path, g_strerror(errno));
}

static void free_paths(struct output *output)
{
    g_free(output->path);
    g_free(output->staging_path);
}

/* The host of the writer library outlives a failure, and never gets this output to free. */
static void attach_stream(struct output *output, int descriptor, const char *mode)
{
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (output->stream)
        return;
    const char *cause = g_strerror(errno);
    char path[PATH_MAX];
    g_strlcpy(path, output->path, sizeof path);
    remove_staged(output);
    free_paths(output);
    fail("cannot write %s: %s", path, cause);
}

/* Returns a descriptor, or -1. */
static int open_staged(struct output *output, const char *path)
{
    char resolved[PATH_MAX]; /* write through a symbolic link, not over it */
    output->path = g_strdup(realpath(path, resolved) ? resolved : path);
    g_autofree char *folder = g_path_get_dirname(output->path);
    g_autofree char *unique = g_uuid_string_random();
    output->staging_path = g_strdup_printf("%s/.%s.partial", folder, unique);
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EOPNOTSUPP) /* network file systems have no nameless files */
        descriptor = open(output->staging_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    return descriptor;
}

struct output output_open(const char *path)
{
    struct output output = {0};
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        output.path = g_strdup(path);
        attach_stream(&output, open(path, O_WRONLY | O_CLOEXEC), "w");
    } else {
        attach_stream(&output, open_staged(&output, path), "w+");
    }
    return output;
}

struct output output_open_optional(const char *path)
{
    struct output output = {.is_optional = true};
    int descriptor = open_staged(&output, path);
    if (descriptor < 0) {
        free_paths(&output);
        return output_open_scratch();
    }
    attach_stream(&output, descriptor, "w+");
    setvbuf(output.stream, NULL, _IONBF, 0); /* so a failed write loses none of those before it */
    return output;
}

struct output output_open_scratch(void)
{
    g_autofree char *pattern = g_build_filename(g_get_tmp_dir(), "heapsim-XXXXXX", NULL);
    struct output output = {.path = g_strconcat("a temporary file in ", g_get_tmp_dir(), NULL)};
    attach_stream(&output, g_mkstemp_full(pattern, O_RDWR | O_CLOEXEC, 0600), "w+");
    unlink(pattern);
    return output;
}

void output_discard(struct output *output)
{
    remove_staged(output);
    fclose(output->stream);
    free_paths(output);
}

static struct output copy_to_scratch(const struct output *output, off_t bytes)
{
    fprintf(stderr, "heapsim: going on without %s: %s\n", output->path, g_strerror(errno));
    struct output scratch = output_open_scratch();
    for (off_t copied = 0; copied < bytes;)
        if (sendfile(fileno(scratch.stream), fileno(output->stream), &copied, bytes - copied) <= 0)
            fail_to_write(&scratch);
    return scratch;
}

void output_write(struct output *output, const void *data, size_t bytes)
{
    off_t written = output->is_optional ? ftello(output->stream) : 0;
    if (!bytes || fwrite(data, bytes, 1, output->stream) == 1)
        return;
    if (!output->is_optional)
        fail_to_write(output);
    struct output scratch = copy_to_scratch(output, written);
    output_write(&scratch, data, bytes);
    output_discard(output);
    *output = scratch;
}

void output_flush(struct output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        fail_to_write(output);
}

/* Does all of a commit that needs room on the disk. */
static bool stage(const struct output *output)
{
    int descriptor = fileno(output->stream);
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", descriptor);
    return !output->staging_path ||
           (fsync(descriptor) == 0 &&
            (linkat(AT_FDCWD, handle, AT_FDCWD, output->staging_path, AT_SYMLINK_FOLLOW) == 0 ||
             errno == EEXIST));
}

static bool publish(const struct output *output)
{
    return !output->staging_path || rename(output->staging_path, output->path) == 0;
}

static void close_output(struct output *output)
{
    if (fclose(output->stream) != 0)
        fail_to_write(output);
    free_paths(output);
}

void output_commit(struct output *output)
{
    output_flush(output);
    if (stage(output) && publish(output))
        close_output(output);
    else if (output->is_optional)
        output_discard(output);
    else
        fail_to_write(output);
}

static void for_all_or_none(const struct output *outputs, size_t count,
                            bool (*step)(const struct output *))
{
    for (size_t index = 0; index < count; index++) {
        if (step(&outputs[index]))
            continue;
        for (size_t other = 0; other < count; other++)
            remove_staged(&outputs[other]);
        fail_to_write(&outputs[index]);
    }
}

void output_commit_together(struct output *outputs, size_t count)
{
    for (size_t index = 0; index < count; index++)
        output_flush(&outputs[index]);
    defer_interruptions(0);
    for_all_or_none(outputs, count, stage);
    if (outputs[count - 1].staging_path)
        unlink(outputs[count - 1].path);
    for_all_or_none(outputs, count, publish);
    for (size_t index = 0; index < count; index++)
        close_output(&outputs[index]);
    allow_interruptions();
}

void make_folder(const char *path)
{
    if (g_mkdir_with_parents(path, 0777) != 0 || access(path, W_OK | X_OK) != 0)
        fail("cannot write in the folder %s: %s", path, g_strerror(errno));
}

void refuse_same_file(const char *output_path, const char *input_path)
{
    struct stat output;
    struct stat input;
    bool has_input = g_str_equal(input_path, "-") ? fstat(STDIN_FILENO, &input) == 0
                                                  : stat(input_path, &input) == 0;
    if (has_input && stat(output_path, &output) == 0 && S_ISREG(output.st_mode) &&
        output.st_dev == input.st_dev && output.st_ino == input.st_ino)
        fail_usage("%s is both an input and the output; choose another output", output_path);
}

char *absolute_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

char *program_path(void)
{
    return g_file_read_link("/proc/self/exe", NULL);
}

char *companion_path(const char *name)
{
    g_autofree char *program = program_path();
    g_autofree char *folder = g_path_get_dirname(program);
    char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        fail("%s is missing; build or install heapsim again", path);
    return path;
}

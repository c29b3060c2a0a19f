#include "support/files.h"

#include "support/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void fail_to_write(const struct output *output)
{
    fail("cannot write %s: %s", output->path, g_strerror(errno));
}

static void attach_stream(struct output *output, int descriptor, const char *mode)
{
    output->stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!output->stream)
        fail_to_write(output);
}

struct output output_open(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        struct output direct = {.path = g_strdup(path)};
        attach_stream(&direct, open(path, O_WRONLY | O_CLOEXEC), "w");
        return direct;
    }

    char resolved[PATH_MAX]; /* write through a symbolic link, not over it */
    struct output output = {.path = g_strdup(realpath(path, resolved) ? resolved : path)};
    g_autofree char *folder = g_path_get_dirname(output.path);
    g_autofree char *unique = g_uuid_string_random();
    output.staging_path = g_strdup_printf("%s/.%s.partial", folder, unique);
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EOPNOTSUPP) /* network file systems have no nameless files */
        descriptor = open(output.staging_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    attach_stream(&output, descriptor, "w+");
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

void output_write(struct output *output, const void *data, size_t bytes)
{
    if (bytes && fwrite(data, bytes, 1, output->stream) != 1)
        fail_to_write(output);
}

void output_flush(struct output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        fail_to_write(output);
}

static bool publish(const struct output *output)
{
    int descriptor = fileno(output->stream);
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", descriptor);
    return fsync(descriptor) == 0 &&
           (linkat(AT_FDCWD, handle, AT_FDCWD, output->staging_path, AT_SYMLINK_FOLLOW) == 0 ||
            errno == EEXIST) &&
           rename(output->staging_path, output->path) == 0;
}

void output_commit(struct output *output)
{
    output_flush(output);
    if ((output->staging_path && !publish(output)) || fclose(output->stream) != 0)
        fail_to_write(output);
    g_free(output->path);
    g_free(output->staging_path);
}

void refuse_same_file(const char *output_path, const char *input_path)
{
    struct stat output;
    struct stat input;
    if (stat(output_path, &output) == 0 && stat(input_path, &input) == 0 &&
        S_ISREG(output.st_mode) && output.st_dev == input.st_dev && output.st_ino == input.st_ino)
        fail_usage("%s is both an input and the output; choose another output", output_path);
}

char *companion_path(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program);
    char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        fail("%s is missing; run make", path);
    return path;
}

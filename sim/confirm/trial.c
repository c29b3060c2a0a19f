#include "sim/confirm/trial.h"

#include "support/fail.h"
#include "support/interruptions.h"
#include "traces/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128, QUOTED_BYTES = 300 };

struct trial trial_start(void)
{
    return (struct trial){g_get_environ(), output_open_scratch(), output_open_scratch(),
                          output_open_scratch(), output_open_scratch()};
}

void trial_free(struct trial *trial)
{
    g_strfreev(trial->environment);
    output_discard(&trial->output);
    output_discard(&trial->errors);
    output_discard(&trial->vm_log);
    output_discard(&trial->sightings);
}

static char *descriptor_path(int descriptor)
{
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
}

char *shared_path(const struct output *scratch)
{
    return descriptor_path(fileno(scratch->stream));
}

GBytes *contents_of(const struct output *scratch)
{
    GError *error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fileno(scratch->stream), FALSE, &error);
    if (!file)
        fail("cannot read %s: %s", scratch->path, error->message);
    return g_mapped_file_get_bytes(file);
}

void set_variable(struct trial *trial, const char *name, const char *value)
{
    trial->environment = g_environ_setenv(trial->environment, name, value, TRUE);
}

/* LD_PRELOAD cannot hold a space or a colon, so such a path goes by a descriptor that stays open.
 */
static const char *preloadable_path(const char *library)
{
    static GData *opened;
    if (!strpbrk(library, " :"))
        return library;
    if (!g_datalist_get_data(&opened, library))
        g_datalist_set_data(&opened, library, descriptor_path(open(library, O_RDONLY | O_CLOEXEC)));
    return g_datalist_get_data(&opened, library);
}

void preload(struct trial *trial, const char *library)
{
    g_autofree char *list = g_strjoin(":", preloadable_path(library),
                                      g_environ_getenv(trial->environment, "LD_PRELOAD"), NULL);
    set_variable(trial, "LD_PRELOAD", list);
}

static char *confirm_companion(const char *name)
{
    g_autofree char *relative = g_build_filename("confirm", name, NULL);
    return companion_path(relative);
}

void preload_companion(struct trial *trial, const char *name)
{
    g_autofree char *path = confirm_companion(name);
    preload(trial, path);
}

/* Scripts often leave an idle pipe on standard input, so only one with data in it is refused. */
static void refuse_piped_input(const struct confirmation *confirmation)
{
    int waiting = 0;
    if (confirmation->input_offset < 0 && !isatty(STDIN_FILENO) &&
        ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting)
        fail_usage("standard input is a pipe, which cannot be read again for each run; save it "
                   "in a file and write < FILE, or < /dev/null if the program reads none");
}

static GPid start_meter(const struct confirmation *confirmation, const struct trial *trial,
                        int reading)
{
    g_autofree char *meter = confirm_companion("meter");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, meter);
    g_strv_builder_addv(builder, (const char **)confirmation->command);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD;
    if (confirmation->input_offset >= 0) {
        lseek(STDIN_FILENO, confirmation->input_offset, SEEK_SET);
        flags |= G_SPAWN_CHILD_INHERITS_STDIN;
    }
    GPid process;
    GError *error = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char **)words, (const char **)trial->environment, flags, NULL, NULL, -1,
            fileno(trial->output.stream), fileno(trial->errors.stream), &reading,
            (int[]){READING_DESCRIPTOR}, 1, &process, NULL, NULL, NULL, &error))
        fail("cannot start the meter: %s", error->message);
    return process;
}

bool run_trial(const struct confirmation *confirmation, struct trial *trial)
{
    if (is_interrupted())
        return false;
    refuse_piped_input(confirmation);
    struct output reading = output_open_scratch();
    GPid meter = start_meter(confirmation, trial, fileno(reading.stream));
    defer_interruptions(meter);
    if (is_interrupted())
        kill(meter, SIGUSR1);
    waitpid(meter, NULL, 0);
    defer_interruptions(0);
    ssize_t bytes = pread(fileno(reading.stream), &trial->reading, sizeof trial->reading, 0);
    output_discard(&reading);
    if (is_interrupted())
        return false;
    if (bytes != sizeof trial->reading)
        fail("the run of %s left no measurement; is %s full?", confirmation->command[0],
             g_get_tmp_dir());
    if (trial->reading.start_error)
        fail("cannot run %s: %s", confirmation->command[0], g_strerror(trial->reading.start_error));
    refuse_piped_input(confirmation);
    return true;
}

static char *last_line(const struct output *scratch)
{
    g_autoptr(GBytes) contents = contents_of(scratch);
    size_t bytes;
    const char *text = g_bytes_get_data(contents, &bytes);
    size_t quoted = MIN(bytes, QUOTED_BYTES);
    g_autofree char *tail = g_strchomp(g_strndup(bytes ? text + bytes - quoted : "", quoted));
    return g_strdup(strrchr(tail, '\n') ? strrchr(tail, '\n') + 1 : tail);
}

/* A program such as diff does its work and ends with a status other than 0. */
char *why_trial_failed(const struct confirmation *confirmation, const struct trial *trial)
{
    int ending = trial->reading.ending;
    int status = WIFSIGNALED(ending) ? SIGNAL_STATUS + WTERMSIG(ending) : WEXITSTATUS(ending);
    g_autofree char *recorded = find_note(confirmation->tape->notes, "exit_status");
    if (!status || (recorded && g_ascii_strtoll(recorded, NULL, 10) == status))
        return NULL;
    g_autofree char *line = last_line(&trial->errors);
    g_autofree char *how = WIFSIGNALED(ending)
                               ? g_strdup_printf("was killed (%s)", g_strsignal(WTERMSIG(ending)))
                               : g_strdup_printf("exited with status %d", status);
    return g_strjoin(": ", how, *line ? line : NULL, NULL);
}

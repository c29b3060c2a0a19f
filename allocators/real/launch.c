#include "allocators/real/launch.h"

#include "allocators/real/libraries.h"
#include "allocators/real/protocol.h"
#include "allocators/real/script.h"
#include "allocators/real/settings.h"
#include "sim/replay/capacity.h"
#include "support/fail.h"
#include "support/words.h"
#include "traces/notes.h"
#include "traces/recorder/channel.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Valgrind would count `rep movsb` and `rep stosb` as an instruction a byte. */
#define TUNABLES                                                                                   \
    "glibc.cpu.x86_rep_movsb_threshold=0xffffffffffff:"                                            \
    "glibc.cpu.x86_rep_stosb_threshold=0xffffffffffff:"                                            \
    "glibc.cpu.x86_non_temporal_threshold=0xffffffffffff"

enum { USUAL_PROCESSORS = 8, GLIBC_ARENAS_A_PROCESSOR = 8 };

struct process {
    const struct tape *tape;
    const struct run_options *run;
    GPid id;
    int socket;             /* calls go out, and the log comes in */
    struct output messages; /* all that it prints */
};

char *real_program_path(const char *name)
{
    g_autofree char *relative = g_build_filename("real", name, NULL);
    return companion_path(relative);
}

/* Libraries choose their number of arenas by it, so it is that of the recorded run, if known. */
static unsigned count_processors(const struct tape *tape)
{
    g_autofree char *noted = find_note(tape->notes, "processors");
    guint64 count = USUAL_PROCESSORS;
    if (noted && !g_ascii_string_to_unsigned(noted, 10, 1, MOST_PROCESSORS, &count, NULL))
        fail("%s: the note 'processors' is a number from 1 to %d, not '%s'", tape->name,
             MOST_PROCESSORS, noted);
    return count;
}

static char **make_command(const struct tape *tape, const struct run_options *run, unsigned grain,
                           const char *file)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    add_word(words, real_program_path("watcher"));
    g_strv_builder_add_many(words, "--tool=heapsim-watcher", "--quiet", "--command-line-only=yes",
                            "--vgdb=no", "--main-stacksize=8388608", NULL);
    add_word(words, g_strdup_printf("--max-threads=%d", MAX_THREADS));
    add_word(words, g_strdup_printf(GRAIN_OPTION "=%u", grain));
    add_word(words, g_strdup_printf(PROCESSORS_OPTION "=%u", count_processors(tape)));
    g_auto(GStrv) settings = library_settings(run->type);
    for (char **setting = settings; *setting && !is_c_library(run->type); setting++)
        add_word(words,
                 g_strdup_printf(VARIABLE_OPTION "=%.*s", (int)strcspn(*setting, "="), *setting));
    add_word(words, real_program_path("caller"));
    g_strv_builder_add(words, file);
    if (run->type->class->kind == COLLECTOR)
        add_word(words, g_strdup_printf("%lu", run->heap_bytes));
    if (run->type->class->kind == COLLECTOR)
        g_strv_builder_add(words, grows_by_itself(run->type) ? "0" : "1");
    return g_strv_builder_end(words);
}

/* It has the manager's settings, and nothing of this process's own, which could tune the library
 * unseen. Of two values for a tunable, the later holds. glibc is told its limit on arenas, since it
 * may count processors from a file. */
static char **make_environment(const struct tape *tape, const struct run_options *run,
                               const char *file)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "VALGRIND_LAUNCHER=heapsim", "LD_BIND_NOW=1", NULL);
    g_auto(GStrv) settings = library_settings(run->type);
    g_autofree char *tunables =
        g_strdup_printf("%s=%s:glibc.malloc.arena_max=%u", TUNABLES_VARIABLE, TUNABLES,
                        GLIBC_ARENAS_A_PROCESSOR * count_processors(tape));
    add_word(words, g_strjoin(":", tunables, g_environ_getenv(settings, TUNABLES_VARIABLE), NULL));
    if (!is_c_library(run->type))
        g_strv_builder_addv(words, (const char **)settings);
    if (strcmp(file, C_LIBRARY) != 0)
        add_word(words, g_strconcat("LD_PRELOAD=./", file, NULL));
    if (run->type->class->kind == COLLECTOR)
        g_strv_builder_add_many(words, "GC_MARKERS=1", "GC_NPROCS=1", NULL);
    /* It fills its first heap before it collects. The capacity is more than a trace can fill. */
    if (run->type->class->kind == COLLECTOR && !grows_by_itself(run->type))
        add_word(words, g_strdup_printf("GC_INITIAL_HEAP_SIZE=%lu",
                                        MIN(run->heap_bytes, choose_capacity(tape, run)) &
                                            -(uint64_t)PAGE_BYTES));
    return g_strv_builder_end(words);
}

static void confine_child(void *unused)
{
    (void)unused;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* It runs in the library's folder, so that not even the length of that path moves an address. */
static struct process start_process(const struct tape *tape, const struct run_options *run,
                                    unsigned grain)
{
    g_autofree char *path = library_path(run->type);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *file = g_path_get_basename(path);
    g_auto(GStrv) command = make_command(tape, run, grain, file);
    g_auto(GStrv) environment = make_environment(tape, run, file);
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        fail("cannot open a socket for %s: %s", run->type->name, g_strerror(errno));

    struct process process = {tape, run, .socket = sockets[0], .messages = output_open_scratch()};
    int messages = fileno(process.messages.stream);
    GError *error = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            folder, (const char **)command, (const char **)environment, G_SPAWN_DO_NOT_REAP_CHILD,
            confine_child, NULL, -1, messages, messages, (int[]){sockets[1], sockets[1]},
            (int[]){CALL_DESCRIPTOR, LOG_DESCRIPTOR}, 2, &process.id, NULL, NULL, NULL, &error))
        fail("cannot start %s: %s", run->type->name, error->message);
    close(sockets[1]);
    return process;
}

static void *feed(void *context)
{
    const struct process *process = context;
    send_script(process->tape, process->run, process->socket);
    shutdown(process->socket, SHUT_WR);
    return NULL;
}

static bool receive(const struct process *process, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t received = read(process->socket, (char *)data + done, bytes - done);
        if (received <= 0)
            return false;
        done += received;
    }
    return true;
}

/* Returns whether it was whole. */
static bool copy_log(const struct process *process, struct chunk *chunk,
                     struct frame_writer *frames)
{
    do {
        if (!receive(process, chunk, offsetof(struct chunk, words)) || chunk->count > CHUNK_WORDS ||
            !receive(process, chunk->words, chunk->count * sizeof *chunk->words))
            return false;
        frame_write(frames, chunk->words, chunk->count * sizeof *chunk->words);
    } while (!chunk->is_last);
    return true;
}

/* All that the process has printed. The caller frees it. */
static char *read_messages(const struct process *process)
{
    g_autoptr(GMappedFile) file =
        g_mapped_file_new_from_fd(fileno(process->messages.stream), FALSE, NULL);
    size_t bytes = g_mapped_file_get_length(file);
    return g_strndup(bytes ? g_mapped_file_get_contents(file) : "", bytes);
}

/* jemalloc complains of a setting that it cannot follow, and then goes on without it. */
static void refuse_ignored_settings(const struct process *process)
{
    g_autofree char *text = read_messages(process);
    const char *complaint = strstr(text, "<jemalloc>: ");
    if (complaint && process->run->type->variables)
        fail("%s would ignore a setting: %.*s", process->run->type->name,
             (int)strcspn(complaint, "\n"), complaint);
}

/* The caller's or the watcher's own complaint comes last, and has no newline. */
[[noreturn]] static void explain_failure(const struct process *process, int status)
{
    const char *name = process->run->type->name;
    g_autofree char *text = read_messages(process);
    const char *last_line = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
    if (WIFEXITED(status) && *last_line)
        fail("%s %s", name, last_line);

    g_autofree char *ending = WIFSIGNALED(status)
                                  ? g_strdup_printf("crashed (%s)", g_strsignal(WTERMSIG(status)))
                                  : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    g_strchug(text)[strcspn(text, "\n")] = '\0';
    bool is_valgrinds = g_str_has_prefix(text, "==");
    fail("%s %s on %s%s%s", name, ending, process->tape->name, *text && !is_valgrinds ? ": " : "",
         is_valgrinds ? "" : text);
}

uint64_t run_library(const struct tape *tape, const struct run_options *run, unsigned grain,
                     struct frame_writer *frames)
{
    struct process process = start_process(tape, run, grain);
    GThread *feeder = g_thread_new("script", feed, &process);
    g_autofree struct chunk *chunk = g_new(struct chunk, 1);
    bool is_whole = copy_log(&process, chunk, frames);
    shutdown(process.socket, SHUT_RDWR);
    g_thread_join(feeder);
    close(process.socket);
    int status = 0;
    waitpid(process.id, &status, 0);
    if (!is_whole)
        explain_failure(&process, status);
    refuse_ignored_settings(&process);
    output_commit(&process.messages);
    return chunk->address_limit;
}

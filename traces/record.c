#include "traces/record.h"

#include "support/fail.h"
#include "support/interruptions.h"
#include "traces/binary_writer.h"
#include "traces/recorder/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

struct channel {
    const struct ring *ring;
    int socket;
    int tool_descriptors[2]; /* the ring's, and the other end of the socket */
};

static GPid tool;
static sigset_t ignored_signals; /* as heapsim was started */

static int checked(int result, const char *action)
{
    if (result < 0)
        fail("cannot %s for the recorder: %s", action, g_strerror(errno));
    return result;
}

char *recorder_file(const char *name)
{
    g_autofree char *folder = companion_path("recorder");
    return g_build_filename(folder, name, NULL);
}

/* A warning that nobody reads must not end the program, and its status must not be discarded. */
static void take_over_signals(void)
{
    sigemptyset(&ignored_signals);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&ignored_signals, number);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

static void restore_signal(int number)
{
    signal(number, sigismember(&ignored_signals, number) ? SIG_IGN : SIG_DFL);
}

static struct channel open_channel(void)
{
    int sockets[2];
    checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), "open a socket");
    int memory = checked(memfd_create("heapsim", MFD_CLOEXEC), "share memory");
    checked(ftruncate(memory, sizeof(struct ring)), "share memory");
    void *ring = mmap(NULL, sizeof(struct ring), PROT_READ, MAP_SHARED, memory, 0);
    checked(ring == MAP_FAILED ? -1 : 0, "map memory");
    return (struct channel){ring, sockets[0], {memory, sockets[1]}};
}

static void prepare_child(void *data)
{
    const struct channel *channel = data;
    for (size_t index = 0; index < G_N_ELEMENTS(channel->tool_descriptors); index++)
        fcntl(channel->tool_descriptors[index], F_SETFD, 0);
    for (int number = 1; number < NSIG; number++) /* GLib resets some, which would undo nohup */
        restore_signal(number);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void *copy_word(const void *word, void *unused)
{
    (void)unused;
    return g_strdup(word);
}

static GPtrArray *tool_command(const struct recording *recording, const struct channel *channel)
{
    static const char *const options[] = {
        "--tool=heapsim", "--quiet", "--command-line-only=yes", "--vgdb=no",
        /* Otherwise Valgrind drops a load whose value is discarded, such as the null check of
         * compiled Java, and a program that resumes after a fault finds stale registers. */
        "--px-default=allregs-at-each-insn"};
    g_autofree char *name = g_strconcat("record-", recording->source, NULL);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, recorder_file(name));
    for (size_t index = 0; index < G_N_ELEMENTS(options); index++)
        g_ptr_array_add(words, g_strdup(options[index]));
    g_ptr_array_add(words, g_strdup_printf("--max-threads=%d", MAX_THREADS));
    g_ptr_array_add(words, g_strdup_printf(RING_OPTION "=%d", channel->tool_descriptors[0]));
    g_ptr_array_add(words, g_strdup_printf(SOCKET_OPTION "=%d", channel->tool_descriptors[1]));
    /* Valgrind would deny the program a closed stderr's number, which its loader takes first. One
     * that was closed is now a placeholder that closes on exec. */
    if (fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC)
        g_ptr_array_add(words, g_strdup("--log-fd=-1"));
    g_ptr_array_extend(words, recording->options, copy_word, NULL);
    g_ptr_array_add(words, g_strdup("--"));
    g_ptr_array_extend(words, recording->command, copy_word, NULL);
    g_ptr_array_add(words, NULL);
    return words;
}

/* The tool is started directly, as Valgrind's launcher would start it. */
static void start_tool(const struct recording *recording, struct channel *channel)
{
    g_autoptr(GPtrArray) words = tool_command(recording, channel);
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(recording->environment),
                                                 "VALGRIND_LAUNCHER", words->pdata[0], TRUE);
    GError *error = NULL;
    if (!g_spawn_async(NULL, (char **)words->pdata, environment,
                       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN |
                           G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                       prepare_child, channel, &tool, &error))
        fail("cannot start the recorder: %s", error->message);
    for (size_t index = 0; index < G_N_ELEMENTS(channel->tool_descriptors); index++)
        close(channel->tool_descriptors[index]);
}

/* The socket reports a reset, once, if the tool ends with answers unread. */
static bool next_message(const struct channel *channel, struct message *message)
{
    ssize_t bytes;
    do
        bytes = read(channel->socket, message, sizeof *message);
    while (bytes < 0 && errno == ECONNRESET);
    return bytes == sizeof *message;
}

/* Copies blocks until the tool ends, and returns its last message. */
static struct message receive(const struct channel *channel, struct binary_writer *writer)
{
    struct message message = {.kind = MESSAGE_RESUMED};
    for (size_t blocks = 0; next_message(channel, &message);) {
        if (message.kind == MESSAGE_WARNING)
            fprintf(stderr, "heapsim: %s\n", message.text);
        if (message.kind == MESSAGE_BLOCK) {
            binary_writer_add_block(writer, channel->ring->blocks[blocks++ % RING_BLOCKS],
                                    message.words);
            send(channel->socket, "", 1, MSG_NOSIGNAL);
        }
    }
    return message;
}

static int wait_for_tool(void)
{
    int status;
    checked(waitpid(tool, &status, 0), "wait");
    if (is_interrupted())
        fprintf(stderr, "heapsim: interrupted; no trace was written\n");
    allow_interruptions();
    return status;
}

static void add_note(void *note, void *writer)
{
    binary_writer_add(writer,
                      &(struct event){.kind = EVENT_NOTE, .data = note, .bytes = strlen(note)});
}

static void free_recording(struct recording *recording)
{
    g_ptr_array_unref(recording->options);
    g_ptr_array_unref(recording->command);
    g_ptr_array_unref(recording->notes);
    g_strfreev(recording->environment);
}

int record(struct recording *recording, const char *trace_path)
{
    take_over_signals();
    struct output output = output_open(trace_path);
    struct binary_writer *writer = binary_writer_open(&output);
    struct channel channel = open_channel();
    start_tool(recording, &channel);
    defer_interruptions(tool);
    struct message last = receive(&channel, writer);
    int ending = wait_for_tool();
    int status = WIFSIGNALED(ending) ? SIGNAL_STATUS + WTERMSIG(ending) : WEXITSTATUS(ending);

    if (last.kind != MESSAGE_COMPLETE)
        fail_with(status ? status : STATUS_FAILURE, "no trace was written: %s",
                  last.kind == MESSAGE_FAILED ? last.text
                  : WIFSIGNALED(ending)       ? "the program was killed"
                                              : "Valgrind could not run the program to its end");
    if (WIFSIGNALED(ending))
        fprintf(stderr, "heapsim: the trace ends where a signal ended the program (%s)\n",
                g_strsignal(WTERMSIG(ending)));
    g_ptr_array_add(recording->notes, g_strconcat("source ", recording->source, NULL));
    g_ptr_array_add(recording->notes, g_strdup_printf("exit_status %d", status));
    g_ptr_array_foreach(recording->notes, add_note, writer);
    binary_writer_close(writer);
    output_commit(&output);
    free_recording(recording);
    restore_signal(SIGPIPE);
    return status;
}

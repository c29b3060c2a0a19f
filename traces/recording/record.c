#include "traces/recording/record.h"

#include "support/fail.h"
#include "support/files.h"
#include "traces/recording/channel_end.h"
#include "traces/recording/code_names.h"
#include "traces/recording/java.h"
#include "traces/recording/programs.h"
#include "traces/recording/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long processes may outlive the command before the user is told what heapsim waits for. */
enum { QUIET_MILLISECONDS = 2000 };

struct session {
    struct window window;
    struct choice choice;
    GPtrArray *channels;
    int signals;
    GPid first_process; /* 0 once it has ended */
    int first_ending;   /* as waitpid gives it */
    gint64 reminder_time;
    int interruption; /* the signal that passes the user's last one on, or 0 */
    bool reached_group;
};

static void check_java(const struct recording *recording, const char *program)
{
    long version;
    struct java_command command = read_java_command(recording->command);
    const char *misuse = why_flags_conflict(&command);
    java_command_clear(&command);
    if (misuse)
        fail_usage("%s", misuse);
    const char *reason = why_vm_is_refused(program, &version);
    if (reason)
        fail("%s", reason);
}

void check_recording(const struct recording *recording)
{
    g_autofree char *program = g_find_program_in_path(recording->command[0]);
    if (!program)
        fail("cannot run %s: there is no such program", recording->command[0]);
    g_autofree char *interpreter = interpreter_of(program);
    bool may_be_java = is_java(program) || interpreter;
    if (recording->warmup_runs < 0 || (recording->warmup_runs && !may_be_java))
        fail_usage("--warmup takes a count of runs, and java or a script that starts it");
    if (recording->warmup_runs && is_window_set(&recording->window))
        fail_usage("--warmup and a window both say what to measure; give one");
    if (is_java(program)) {
        check_java(recording, program);
        return;
    }
    const char *reason = why_unrecordable(program);
    if (reason)
        fail("cannot record %s: %s", recording->command[0], reason);
    g_autofree char *namer = g_find_program_in_path(NAMING_PROGRAM);
    if (!namer)
        fail("recording needs " NAMING_PROGRAM "; install Debian's package llvm");
}

static void prepare_child(void *socket)
{
    fcntl(*(int *)socket, F_SETFD, 0);
    restore_signals();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static GPid launch(const struct recording *recording, int socket)
{
    g_autofree char *launcher = companion_path("launcher");
    g_autofree char *socket_option = g_strdup_printf(SOCKET_OPTION "=%d", socket);
    g_autofree char *warmup = g_strdup_printf(WARMUP_RUNS_OPTION "=%d", recording->warmup_runs);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, launcher, socket_option, warmup, NULL);
    if (is_window_set(&recording->window))
        g_strv_builder_add(builder, WINDOW_OPTION "=yes");
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)recording->command);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    GPid process;
    GError *error = NULL;
    if (!g_spawn_async(NULL, words, NULL,
                       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN |
                           G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                       prepare_child, &socket, &process, &error))
        fail("cannot start the recorder: %s", error->message);
    close(socket);
    return process;
}

/* Each process takes a socket and a file here. */
static void allow_many_files(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static void interrupt(const struct session *session, GPid process)
{
    if (!session->reached_group || getpgid(process) != getpgrp())
        kill(process, session->interruption);
}

/* A parent stops its own children. Those that it leaves behind become heapsim's, which stops them.
 */
static void interrupt_orphans(const struct session *session)
{
    for (guint index = 0; session->interruption && index < session->channels->len; index++) {
        struct channel_end *channel = session->channels->pdata[index];
        if (channel->is_signalled || !channel->process || channel->is_first_process ||
            waitid(P_PID, channel->process, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) != 0)
            continue;
        interrupt(session, channel->process);
        channel->is_signalled = true;
    }
}

/* What outlives the command is a daemon or a background job, and those may ignore Ctrl-C. */
static void take_interruption(struct session *session, int number, bool reached_group)
{
    session->interruption = session->first_process ? number : SIGTERM;
    session->reached_group = reached_group && session->interruption == number;
    if (session->first_process)
        interrupt(session, session->first_process);
    for (guint index = 0; index < session->channels->len; index++)
        ((struct channel_end *)session->channels->pdata[index])->is_signalled = false;
}

static void reap_children(struct session *session)
{
    int ending;
    for (GPid child; (child = waitpid(-1, &ending, WNOHANG)) > 0;) {
        if (child != session->first_process)
            continue;
        session->first_process = 0;
        session->first_ending = ending;
        session->reminder_time = g_get_monotonic_time() + QUIET_MILLISECONDS * 1000;
    }
}

static void take_signals(struct session *session)
{
    bool reached_group = false;
    for (int number; (number = next_signal(session->signals, &reached_group));) {
        if (number == SIGCHLD)
            reap_children(session);
        else if (is_interruption(number))
            take_interruption(session, number, reached_group);
        else
            advance_window(&session->window, number);
    }
}

static void wait_and_serve(struct session *session)
{
    guint count = session->channels->len;
    struct pollfd waits[count + 1];
    for (guint index = 0; index < count; index++)
        waits[index] = (struct pollfd){
            ((struct channel_end *)session->channels->pdata[index])->socket, POLLIN};
    waits[count] = (struct pollfd){session->signals, POLLIN};
    unsigned milliseconds = window_milliseconds_left(&session->window); /* -1 is the longest */
    poll(waits, count + 1,
         (int)MIN(milliseconds, session->reminder_time ? QUIET_MILLISECONDS : -1U));
    if (waits[count].revents)
        take_signals(session);
    advance_window(&session->window, 0);
    while (count--) /* downwards, as a channel may be removed */
        if (waits[count].revents)
            serve_channel(session->channels->pdata[count], session->channels, &session->choice,
                          session->window.phase);
}

/* A process notices the end of the window only when it runs, and an idle one need not hold up the
 * trace of another. */
static void follow_window(struct session *session)
{
    bool is_decided = session->window.phase == AFTER_WINDOW && !session->choice.is_saved;
    for (guint index = 0; index < session->channels->len; index++) {
        struct channel_end *channel = session->channels->pdata[index];
        update_channel(channel, session->window.phase);
        is_decided =
            is_decided && !(channel->run && could_be_chosen(&session->choice, channel->run));
    }
    if (is_decided && has_chosen_trace(&session->choice)) {
        save_choice(&session->choice, NULL);
        fprintf(stderr, "heapsim: %s is written; the program runs on until it ends or is stopped\n",
                session->choice.trace_path);
    }
}

static void remind_of_survivors(struct session *session)
{
    if (!session->reminder_time || g_get_monotonic_time() < session->reminder_time)
        return;
    session->reminder_time = 0;
    if (session->channels->len)
        fprintf(stderr,
                "heapsim: the command has ended and left processes running (%u); they are recorded "
                "until they end, or Ctrl-C stops them\n",
                session->channels->len);
}

static struct outcome outcome_of(const struct session *session)
{
    int ending = session->first_ending;
    int number = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    return (struct outcome){.status = number ? SIGNAL_STATUS + number : WEXITSTATUS(ending),
                            .was_stopped = session->interruption || is_interruption(number)};
}

/* A place that cannot be written must show before the program runs. */
static void check_outputs(const struct recording *recording, const char *trace_path)
{
    spool_drop(spool_start(trace_path, NULL));
    if (recording->others_folder)
        make_folder(recording->others_folder);
}

struct outcome record(const struct recording *recording, const char *trace_path)
{
    check_outputs(recording, trace_path);
    struct session session = {.window = recording->window,
                              .choice = choice_start(recording, trace_path),
                              .channels = g_ptr_array_new_with_free_func(g_free),
                              .signals = take_over_signals(&recording->window)};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    enter_phase(&session.window, session.window.phase);
    session.first_process = launch(recording, open_channel(session.channels));
    allow_many_files();
    while (session.first_process || session.channels->len) {
        wait_and_serve(&session);
        follow_window(&session);
        interrupt_orphans(&session);
        remind_of_survivors(&session);
    }
    stop_naming_code();
    prctl(PR_SET_CHILD_SUBREAPER, 0);

    struct outcome outcome = outcome_of(&session);
    if (!session.choice.is_saved) {
        save_choice(&session.choice, &outcome);
        if (WIFSIGNALED(session.first_ending))
            fprintf(stderr, "heapsim: the trace ends where a signal ended the program (%s)\n",
                    g_strsignal(WTERMSIG(session.first_ending)));
    } else {
        outcome.was_stopped = true; /* how it ended says nothing of the window */
    }
    choice_free(&session.choice);
    g_ptr_array_unref(session.channels);
    close_signals(session.signals);
    return outcome;
}

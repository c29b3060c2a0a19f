/* launcher OPTION... [--] PROGRAM [ARGUMENT...]
 *
 * Starts a program under the Valgrind tool that suits it or, if none does, as it is. heapsim runs
 * this for the command, and Valgrind runs it for each exec, with the options that it had itself. */
#include "support/fail.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/printable.h"
#include "support/words.h"
#include "traces/recorder/channel.h"
#include "traces/recording/environment.h"
#include "traces/recording/java.h"
#include "traces/recording/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* Valgrind fixes both when it starts, so they leave room for a program that raises its limits. */
#define MOST_FILES ((rlim_t)1 << 20)
#define LEAST_STACK_BYTES ((rlim_t)256 << 20)
#define MOST_STACK_BYTES ((rlim_t)16 << 30)

static GHashTable *options; /* heapsim's own, by name */

static const char *option(const char *name)
{
    return g_hash_table_lookup(options, name);
}

static unsigned long number_option(const char *name)
{
    return strtoul(option(name), NULL, 10);
}

static void set_number(char *name, unsigned long number)
{
    g_hash_table_insert(options, name, g_strdup_printf("%lu", number));
}

/* Returns the command. */
static char **read_options(char **word)
{
    options = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *word && **word == '-'; word++) {
        if (g_str_equal(*word, "--"))
            return word + 1;
        char **parts = g_strsplit(*word, "=", 2);
        if (g_str_has_prefix(*word, OPTION_PREFIX))
            g_hash_table_insert(options, parts[0], parts[1]);
    }
    return word;
}

/* Returns the answer's number. */
static uint64_t ask(enum message_kind kind, const char *text)
{
    int socket = (int)number_option(SOCKET_OPTION);
    struct message message = {.kind = kind};
    g_strlcpy(message.text, text, sizeof message.text);
    if (send(socket, &message, sizeof message, MSG_NOSIGNAL) < 0 ||
        recv(socket, &message, sizeof message, 0) <= 0)
        exit(STATUS_FAILURE); /* heapsim has gone */
    return message.number;
}

static void set_soft_file_limit(rlim_t wanted)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    if (!option(SOFT_FILES_OPTION)) {
        set_number(SOFT_FILES_OPTION, files.rlim_cur);
        set_number(HARD_FILES_OPTION, files.rlim_max);
    }
    files.rlim_cur = MIN(wanted, files.rlim_max);
    setrlimit(RLIMIT_NOFILE, &files);
}

[[noreturn]] static void run(const char *program, char **words)
{
    execv(program, words);
    fail("cannot run %s: %s", program, g_strerror(errno));
}

[[noreturn]] static void run_unrecorded(const char *program, char **command)
{
    close((int)number_option(SOCKET_OPTION));
    set_soft_file_limit(number_option(SOFT_FILES_OPTION));
    command[0] = (char *)option(NAME_OPTION);
    run(program, command);
}

static void add_option(void *name, void *value, void *words)
{
    add_word(words, g_strjoin("=", name, value, NULL));
}

static void add_tool_options(GStrvBuilder *words)
{
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    g_strv_builder_add_many(words, "--tool=heapsim", "--quiet", "--command-line-only=yes",
                            "--vgdb=no", "--trace-children=yes", "--read-inline-info=no", NULL);
    /* Otherwise Valgrind drops a load whose value is discarded, such as the null check of compiled
     * Java, and a program that resumes after a fault finds stale registers. */
    g_strv_builder_add(words, "--px-default=allregs-at-each-insn");
    add_word(words, g_strdup_printf("--max-threads=%d", MAX_THREADS));
    add_word(words, g_strdup_printf("--main-stacksize=%lu",
                                    CLAMP(stack.rlim_cur, LEAST_STACK_BYTES, MOST_STACK_BYTES)));
    /* Valgrind would deny the program a closed stderr's number, which its loader takes first. */
    if (fcntl(STDERR_FILENO, F_GETFD) < 0)
        g_strv_builder_add(words, "--log-fd=-1");
    g_hash_table_foreach(options, add_option, words);
}

static void prepare_environment(void)
{
    const char *own = g_getenv("GLIBC_TUNABLES");
    if (!own || !strstr(own, VECTOR_COPIES))
        g_setenv("GLIBC_TUNABLES", g_strjoin(":", VECTOR_COPIES, own, NULL), TRUE);
    g_setenv("VALGRIND_LAUNCHER", program_path(), TRUE);
}

static void add_arguments(GStrvBuilder *words, char **command, long java_version)
{
    if (!java_version || has_vm_flags(command)) {
        g_strv_builder_addv(words, (const char **)command + 1);
        return;
    }
    struct java_command java = read_java_command(command);
    if (replaced_collector(&java))
        ask(MESSAGE_WARNING, g_strdup_printf("recording under -XX:+UseSerialGC in place of %s",
                                             replaced_collector(&java)));
    add_java_arguments(words, &java, java_version,
                       g_strdup_printf("warmup=%s%s", option(WARMUP_RUNS_OPTION),
                                       option(WINDOW_OPTION) ? ",window=1" : ""));
}

/* `java_version` is 0 for a native program. */
[[noreturn]] static void run_recorded(const char *program, char **command, long java_version)
{
    char *tool = companion_path(java_version ? "recorder/record-java" : "recorder/record-native");
    char *interpreter = interpreter_of(program);
    if (interpreter) /* a script loses its argv[0] anyway */
        g_hash_table_remove(options, NAME_OPTION);
    g_hash_table_insert(options, EXECUTABLE_OPTION,
                        absolute_path(interpreter ? interpreter : program));
    set_soft_file_limit(MOST_FILES);
    prepare_environment();

    GStrvBuilder *words = g_strv_builder_new();
    g_strv_builder_add(words, tool);
    add_tool_options(words);
    /* Only the code that the VM generates resumes after faults. Threads take turns, since one after
     * another they would need less heap than side by side. */
    if (java_version)
        g_strv_builder_add_many(words, "--px-file-backed=unwindregs-at-mem-access",
                                "--fair-sched=yes", NULL);
    g_strv_builder_add_many(words, "--", command[0], NULL);
    add_arguments(words, command, java_version);
    run(tool, g_strv_builder_end(words));
}

static char *why_java_is_refused(const char *program, const struct java_command *command,
                                 long *version)
{
    char *reason = why_flags_conflict(command);
    return reason ? reason : why_vm_is_refused(program, version);
}

/* Only the names: the values are the user's own. */
static void note_malloc_settings(GString *notes)
{
    g_auto(GStrv) names = g_listenv();
    const char *before = "\nmalloc_settings ";
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple(MALLOC_SETTING_NAMES, *name, 0, 0))
            continue;
        g_string_append_printf(notes, "%s%s", before, *name);
        before = " ";
    }
}

static void announce(const char *program, long java_version)
{
    g_autofree char *name = g_filename_display_basename(program);
    g_autofree char *printable = make_printable(name);
    g_autoptr(GString) notes = g_string_new("");
    g_string_printf(notes, "program %s\nsource %s", printable, java_version ? "java" : "native");
    g_string_append_printf(notes, "\nprocessors %d", usable_cores());
    if (java_version)
        g_string_append_printf(notes, "\njava_version %ld\nwarmup %s", java_version,
                               option(WARMUP_RUNS_OPTION));
    else
        note_malloc_settings(notes);
    ask(MESSAGE_PROGRAM, notes->str);
}

int main(int count, char **arguments)
{
    char **command = read_options(arguments + MIN(count, 1));
    if (!*command || !option(SOCKET_OPTION))
        fail_usage("this program is run by `heapsim record`");
    bool is_exec = option(NAME_OPTION);
    if (is_exec && g_str_equal(command[0], "/proc/self/exe"))
        command[0] = (char *)option(EXECUTABLE_OPTION);
    else if (is_exec && !strchr(command[0], '/')) /* or Valgrind would search PATH */
        command[0] = g_strconcat("./", command[0], NULL);
    char *found = g_find_program_in_path(command[0]);
    const char *program = found ? found : command[0];

    bool is_vm = is_java(program);
    struct java_command java = is_vm ? read_java_command(command) : (struct java_command){0};
    if (is_exec && is_vm && !*java.program) /* a script that asks for the version */
        run_unrecorded(program, command);
    long version = 0;
    char *reason =
        is_vm ? why_java_is_refused(program, &java, &version) : why_unrecordable(program);
    announce(program, version);
    if (!reason)
        run_recorded(program, command, version);
    if (!ask(MESSAGE_UNRECORDED, reason))
        return STATUS_FAILURE;
    run_unrecorded(program, command);
}

#include "traces/recording/java.h"

#include "support/fail.h"
#include "support/files.h"
#include "support/words.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define OTHER_COLLECTOR "-XX:\\+Use(G1|Parallel|Z|Shenandoah|Epsilon)GC"

gboolean is_java(const char *program)
{
    char resolved[PATH_MAX];
    return realpath(program, resolved) && g_str_has_suffix(resolved, "/java");
}

static char *recorder_file(const char *name)
{
    g_autofree char *folder = companion_path("recorder");
    return g_build_filename(folder, name, NULL);
}

char *why_vm_is_refused(const char *program, long *version)
{
    static const char prefix[] = "OpenJDK 64-Bit Server VM (";
    const char *command[] = {program, "-Xinternalversion", NULL};
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text,
                      NULL, NULL, &error))
        return g_strdup_printf("cannot run %s: %s", program, error->message);
    *version = g_str_has_prefix(text, prefix) ? strtol(text + strlen(prefix), NULL, 10) : 0;
    if (*version != 17 && *version != 21 && *version != 25)
        return g_strdup_printf(
            "%s is not supported: it is '%.*s', and recording needs OpenJDK 17, 21 or 25", program,
            (int)strcspn(text, ")\n") + (strchr(text, ')') != NULL), text);
    g_autofree char *agent = recorder_file("agent.so");
    if (!g_file_test(agent, G_FILE_TEST_EXISTS))
        return g_strdup(
            "heapsim was built without a JDK; install default-jdk-headless and build it again");
    return NULL;
}

static const char *last_flag_like(const struct java_command *command, const char *pattern)
{
    for (guint index = command->flags->len; index--;)
        if (g_regex_match_simple(pattern, command->flags->pdata[index], G_REGEX_ANCHORED, 0))
            return command->flags->pdata[index];
    return NULL;
}

char *why_flags_conflict(const struct java_command *command)
{
    const char *flag = last_flag_like(
        command, "-XX:(-UseCompressed|\\+UseCompactObjectHeaders|ObjectAlignmentInBytes=(?!8$))");
    return flag ? g_strdup_printf("the VM flag %s changes the sizes of objects, and recording "
                                  "supports only the default layout; leave it out",
                                  flag)
                : NULL;
}

const char *replaced_collector(const struct java_command *command)
{
    return last_flag_like(command, OTHER_COLLECTOR);
}

gboolean has_vm_flags(char **words)
{
    return words[1] && g_str_has_prefix(words[1], "-agentpath:") &&
           strstr(words[1], "/recorder/agent.so=");
}

/* None has a space or a quote in it. Small buffers let the agent start a collection soon, and it
 * may start many, in which an object should not be copied again and again. Virtual threads would
 * copy frames into the heap, and Valgrind knows only clflush. */
static char *recording_flags(long version)
{
    g_autofree char *path = recorder_file("vm.flags");
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        fail("%s", error->message);
    g_auto(GStrv) lines = g_regex_split_simple("(?:\\s|#.*)+", text, 0, 0);
    g_autofree char *common = g_strstrip(g_strjoinv(" ", lines));
    return g_strconcat(
        common, " -XX:TLABSize=64k -XX:-ResizeTLAB -XX:MaxTenuringThreshold=2",
        " -XX:InitialTenuringThreshold=2", " -XX:+UnlockExperimentalVMOptions -XX:-UseEpsilonGC",
        version >= 21 ? " -XX:-VMContinuations" : "",
        version >= 25 ? " -XX:+UnlockDiagnosticVMOptions -XX:X86ICacheSync=1" : "", NULL);
}

/* The copy is a file in memory, since a class path may be too long for an argument. */
static char *argument_file_with(const struct java_command *command, const char *flags)
{
    int file = memfd_create("java-arguments", 0);
    if (file < 0 || dprintf(file, "%.*s %s %s", (int)command->file_offset, command->file_text,
                            flags, command->file_text + command->file_offset) < 0)
        fail("cannot copy %s: %s", *command->program + 1, g_strerror(errno));
    return g_strdup_printf("@/proc/self/fd/%d", file);
}

void add_java_arguments(GStrvBuilder *words, const struct java_command *command, long version,
                        const char *agent_options)
{
    g_autofree char *agent = recorder_file("agent.so");
    g_autofree char *flags = recording_flags(version);
    g_auto(GStrv) flag_words = g_strsplit(flags, " ", -1);
    add_word(words, g_strdup_printf("-agentpath:%s=%s", agent, agent_options));
    for (char **word = command->words + 1; word < command->program; word++)
        g_strv_builder_add(words, *word);
    if (command->file_text)
        add_word(words, argument_file_with(command, flags));
    else
        g_strv_builder_addv(words, (const char **)flag_words);
    g_strv_builder_addv(words, (const char **)command->program + !!command->file_text);

    const char *last = g_getenv(LAST_OPTIONS_VARIABLE);
    if (last && strstr(last, "-XX:")) {
        g_autofree char *overridden = g_strjoin(" ", last, flags, NULL);
        g_setenv(LAST_OPTIONS_VARIABLE, overridden, TRUE);
    }
}

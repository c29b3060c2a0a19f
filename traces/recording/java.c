#include "traces/recording/java.h"

#include "support/files.h"

#include <stdlib.h>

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
    if (*version != 17 && *version != 25)
        return g_strdup_printf(
            "%s is not supported: it is '%.*s', and recording needs OpenJDK 17 or 25", program,
            (int)strcspn(text, ")\n") + (strchr(text, ')') != NULL), text);
    g_autofree char *agent = recorder_file("agent.so");
    if (!g_file_test(agent, G_FILE_TEST_EXISTS))
        return g_strdup(
            "heapsim was built without a JDK; install default-jdk-headless and build it again");
    return NULL;
}

/* The word after one of the VM's flags, or after its value. */
static char **after_flag(char **flag)
{
    static const char takes_a_value[] =
        "^(-cp|-classpath|-p|--(class-path|(upgrade-)?module-path|(add|limit|patch)-\\w+|source|"
        "enable-native-access))$";
    return flag + 1 + (flag[1] && g_regex_match_simple(takes_a_value, *flag, 0, 0));
}

/* The first word that is not one names the program, and its own arguments follow. */
static gboolean is_flag(const char *word)
{
    return word && (*word == '-' || *word == '@');
}

const char *java_program(char **command)
{
    char **word = command + 1;
    while (is_flag(*word))
        word = after_flag(word);
    return *word;
}

char *why_flags_conflict(char **command)
{
    static const char conflicting[] =
        "^-X(m[xsn]|share:(on|auto|dump))|^-XX:(\\+Use(?!Epsilon)\\w+GC$|-UseEpsilonGC|"
        "-UseCompressed|-UseTLAB|\\+ZeroTLAB|\\+UseCompactObjectHeaders|\\+VMContinuations|"
        "ObjectAlignmentInBytes=(?!8$)|MaxHeapSize|X86ICacheSync|SharedArchiveFile|AOT)";
    for (char **word = command + 1; is_flag(*word); word = after_flag(word))
        if (g_regex_match_simple(conflicting, *word, 0, 0))
            return g_strdup_printf(
                "the VM flag %s conflicts with recording, which sets up the heap; leave it out",
                *word);
    return NULL;
}

void add_vm_flags(GStrvBuilder *words, long version, const char *warmup_runs)
{
    g_autofree char *agent = recorder_file("agent.so");
    g_autofree char *flags = recorder_file("vm.flags");
    g_autofree char *flags_word = g_strconcat("@", flags, NULL);
    g_autofree char *agent_word = g_strdup_printf("-agentpath:%s=warmup=%s", agent, warmup_runs);
    g_strv_builder_add_many(words, flags_word, agent_word, NULL);
    /* Virtual threads would copy frames into the heap, and Valgrind knows only clflush. */
    if (version > 17)
        g_strv_builder_add_many(words, "-XX:-VMContinuations", "-XX:+UnlockDiagnosticVMOptions",
                                "-XX:X86ICacheSync=1", NULL);
}

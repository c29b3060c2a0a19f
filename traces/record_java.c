#include "traces/record_java.h"

#include "support/fail.h"

#include <stdlib.h>

gboolean is_java(const char *program)
{
    char resolved[PATH_MAX];
    return realpath(program, resolved) && g_str_has_suffix(resolved, "/java");
}

static long supported_version(const char *program)
{
    static const char prefix[] = "OpenJDK 64-Bit Server VM (";
    const char *command[] = {program, "-Xinternalversion", NULL};
    g_autofree char *text = NULL;
    GError *error = NULL;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text,
                      NULL, NULL, &error))
        fail("cannot run %s: %s", program, error->message);
    long version = g_str_has_prefix(text, prefix) ? strtol(text + strlen(prefix), NULL, 10) : 0;
    if (version != 17 && version != 25)
        fail("%s is not supported: it is '%.*s', and recording needs OpenJDK 17 or 25", program,
             (int)strcspn(text, ")\n") + (strchr(text, ')') != NULL), text);
    return version;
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

static void refuse_conflicts(char **command)
{
    static const char conflicting[] =
        "^-X(m[xsn]|share:(on|auto|dump))|^-XX:(\\+Use(?!Epsilon)\\w+GC$|-UseEpsilonGC|"
        "-UseCompressed|-UseTLAB|\\+ZeroTLAB|\\+UseCompactObjectHeaders|\\+VMContinuations|"
        "ObjectAlignmentInBytes=(?!8$)|MaxHeapSize|X86ICacheSync|SharedArchiveFile|AOT)";
    for (char **word = command + 1; is_flag(*word); word = after_flag(word))
        if (g_regex_match_simple(conflicting, *word, 0, 0))
            fail_usage("the VM flag %s conflicts with recording, which sets up the heap; leave it "
                       "out",
                       *word);
}

static void add_flags(GPtrArray *command, long version, int warmup_runs)
{
    g_autofree char *agent = recorder_file("agent.so");
    g_autofree char *flags = recorder_file("vm.flags");
    if (!g_file_test(agent, G_FILE_TEST_EXISTS))
        fail("heapsim was built without a JDK; install default-jdk-headless and build it again");
    int position = 1;
    g_ptr_array_insert(command, position++, g_strconcat("@", flags, NULL));
    g_ptr_array_insert(command, position++,
                       g_strdup_printf("-agentpath:%s=warmup=%d", agent, warmup_runs));
    /* Virtual threads would copy frames into the heap, and Valgrind knows only clflush. */
    static const char *const newer_flags[] = {
        "-XX:-VMContinuations", "-XX:+UnlockDiagnosticVMOptions", "-XX:X86ICacheSync=1"};
    for (size_t index = 0; version > 17 && index < G_N_ELEMENTS(newer_flags); index++)
        g_ptr_array_insert(command, position++, g_strdup(newer_flags[index]));
}

void prepare_java(struct recording *recording, const char *program, int warmup_runs)
{
    refuse_conflicts((char **)recording->command->pdata);
    long version = supported_version(program);
    add_flags(recording->command, version, warmup_runs);
    recording->source = "java";
    g_ptr_array_add(recording->notes, g_strdup_printf("java_version %ld", version));
    g_ptr_array_add(recording->notes, g_strdup_printf("warmup %d", warmup_runs));
}

#include "sim/confirm/vm.h"

#include "support/fail.h"
#include "support/sizes.h"

/* It reaches a VM through any wrapper, and overrides the command line. */
#define OPTIONS_VARIABLE "_JAVA_OPTIONS"

#define NO_COLLECTOR                                                                               \
    "-XX:-UseSerialGC -XX:-UseParallelGC -XX:-UseG1GC -XX:-UseZGC -XX:-UseShenandoahGC"

/* A row for each manager that models one of the VM's collectors. */
static const struct vm_collector {
    const char *manager, *flags;
    const char *announcement; /* in the log */
} collectors[] = {{"serial", "-XX:+UseSerialGC", "Using Serial"},
                  {"parallel", "-XX:+UseParallelGC", "Using Parallel"},
                  {"g1", "-XX:+UseG1GC", "Using G1"}};

/* A variant has other options than the VM's defaults, so only the plain name counts. */
static const struct vm_collector *collector_of(const struct manager_type *type)
{
    for (size_t index = 0; index < G_N_ELEMENTS(collectors); index++)
        if (g_str_equal(collectors[index].manager, type->name))
            return &collectors[index];
    return NULL;
}

bool is_vm_collector(const struct manager_type *type)
{
    return collector_of(type);
}

const char *vm_collector_names(void)
{
    g_autoptr(GString) names = g_string_new("");
    for (size_t index = 0; index < G_N_ELEMENTS(collectors); index++)
        g_string_append_printf(names, "%s%s", index ? "," : "", collectors[index].manager);
    return g_intern_string(names->str);
}

/* Without ExitOnOutOfMemoryError, the error may end just one thread, and the run pass for whole. */
void set_up_vm(struct trial *trial, const struct contender *contender)
{
    const char *inherited = g_getenv(OPTIONS_VARIABLE);
    g_autofree char *log = shared_path(&trial->vm_log);
    g_autofree char *options =
        g_strdup_printf("%s " NO_COLLECTOR " %s -Xms%lu -Xmx%lu -XX:+ExitOnOutOfMemoryError "
                        "-Xlog:gc,gc+init:file=%s:none:filecount=0",
                        inherited ? inherited : "", collector_of(contender->type)->flags,
                        contender->heap_bytes, contender->heap_bytes, log);
    set_variable(trial, OPTIONS_VARIABLE, options);
}

static bool mentions(const struct output *scratch, const char *text)
{
    g_autoptr(GBytes) contents = contents_of(scratch);
    size_t bytes;
    const void *data = g_bytes_get_data(contents, &bytes);
    return bytes && memmem(data, bytes, text, strlen(text));
}

/* The VM's own last words count whatever the status, which a wrapper may drop. */
bool ran_out_of_memory(const struct trial *trial)
{
    static const char *const last_words[] = {"Terminating due to java.lang.OutOfMemoryError",
                                             "GC triggered before VM initialization completed",
                                             "Too small maximum heap"};
    for (size_t index = 0; index < G_N_ELEMENTS(last_words); index++)
        if (mentions(&trial->output, last_words[index]) ||
            mentions(&trial->errors, last_words[index]))
            return true;
    return trial->reading.ending && mentions(&trial->errors, "java.lang.OutOfMemoryError");
}

/* As in "GC(3) Pause Young (Allocation Failure) 4M->1M(15M) 1.234ms". */
static void count_pause(const char *line, struct sample *sample)
{
    if (!strstr(line, ") Pause ") || !g_str_has_suffix(line, "ms"))
        return;
    sample->values[MEASURE_PAUSES]++;
    sample->values[MEASURE_FULL_COLLECTIONS] += strstr(line, ") Pause Full") != NULL;
    sample->values[MEASURE_PAUSE_TIME] += g_ascii_strtod(strrchr(line, ' '), NULL) / 1000;
}

void read_vm_log(const struct trial *trial, const struct contender *contender,
                 struct sample *sample)
{
    static const char capacity[] = "Heap Max Capacity: ";
    if (!mentions(&trial->vm_log, collector_of(contender->type)->announcement))
        fail("the command started no Java VM with %s; it must pass on " OPTIONS_VARIABLE,
             contender->label);
    g_autoptr(GBytes) contents = contents_of(&trial->vm_log);
    g_autofree char *text = g_strndup(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        uint64_t bytes;
        if (g_str_has_prefix(*line, capacity) && parse_size(*line + strlen(capacity), &bytes) &&
            bytes != contender->heap_bytes)
            fail("under %s the VM chose a heap of %s instead", contender->label,
                 format_size(bytes).text);
        count_pause(*line, sample);
    }
}

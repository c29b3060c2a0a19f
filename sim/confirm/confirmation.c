#include "sim/confirm/confirmation.h"

#include "sim/tape/claims.h"
#include "traces/source.h"

#include <sys/stat.h>
#include <unistd.h>

void add_caution(struct confirmation *confirmation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_auto_t *sentence = json_text(text);
    for (size_t index = 0; index < json_array_size(confirmation->cautions); index++)
        if (json_equal(json_array_get(confirmation->cautions, index), sentence))
            return;
    json_array_append(confirmation->cautions, sentence);
}

bool has_other_malloc(const struct tape *tape)
{
    g_autofree char *allocator = find_note(tape->notes, "allocator");
    return allocator && !g_str_equal(allocator, "glibc");
}

bool covers_part(const struct tape *tape)
{
    g_autofree char *partial = find_note(tape->notes, "partial");
    g_autofree char *stopped = find_note(tape->notes, "stopped");
    g_autofree char *window = find_note(tape->notes, "window");
    return partial || stopped || window || count_beginnings(&tape->summary->totals);
}

static void add_first_cautions(struct confirmation *confirmation)
{
    g_auto(GStrv) sentences = list_cautions(confirmation->tape);
    for (char **sentence = sentences; *sentence; sentence++)
        add_caution(confirmation, "%s", *sentence);
    if (has_other_malloc(confirmation->tape))
        add_caution(confirmation, "The program is linked with a malloc, which is loaded in every "
                                  "real run, and serves any calls of its own functions.");
    if (confirmation->is_java)
        add_caution(confirmation, "A real run includes the VM's start-up and its compilers. The "
                                  "predictions leave those out, and any warm-up too.");
    if (confirmation->oracle != ORACLE_PROGRAM)
        add_caution(confirmation, "Every real figure includes the time and the memory of the shim "
                                  "that makes the frees; no prediction does.");
}

static void free_contender(void *item)
{
    struct contender *contender = item;
    g_free(contender->label);
    json_decref(contender->prediction);
    g_array_unref(contender->samples);
    g_free(contender);
}

struct confirmation confirmation_start(const struct tape *tape, char **command, enum oracle oracle)
{
    struct stat input;
    bool is_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
    struct confirmation confirmation = {
        .tape = tape,
        .command = command,
        .program = find_note(tape->notes, "program"),
        .is_java = source_of(tape->notes) == SOURCE_JAVA,
        .oracle = oracle,
        .input_offset = is_file ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1,
        .contenders = g_ptr_array_new_with_free_func(free_contender),
        .cautions = json_array()};
    add_first_cautions(&confirmation);
    return confirmation;
}

void confirmation_free(struct confirmation *confirmation)
{
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        if (confirmation->scripts[oracle].stream)
            output_discard(&confirmation->scripts[oracle]);
    g_free(confirmation->program);
    g_ptr_array_unref(confirmation->contenders);
    json_decref(confirmation->cautions);
}

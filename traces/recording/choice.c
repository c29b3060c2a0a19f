#include "traces/recording/choice.h"

#include "support/fail.h"
#include "support/sizes.h"
#include "traces/source.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_NAMES_SHOWN = 8 };

struct choice choice_start(const struct recording *recording, const char *trace_path)
{
    return (struct choice){.recording = recording,
                           .trace_path = trace_path,
                           .names = g_ptr_array_new_with_free_func(g_free),
                           .unrecorded = g_ptr_array_new_with_free_func(g_free)};
}

static void free_run(struct program_run *run)
{
    spool_drop(run->spool);
    g_free(run->notes);
    g_free(run->reason);
    g_free(run);
}

void choice_free(struct choice *choice)
{
    g_clear_pointer(&choice->best, free_run);
    g_ptr_array_unref(choice->names);
    g_ptr_array_unref(choice->unrecorded);
}

static char *name_of(const struct program_run *run)
{
    return find_note(run->notes, "program");
}

/* A native process that was killed leaves the blocks that it had sent. */
static bool has_trace(const struct program_run *run)
{
    return run->ending == MESSAGE_COMPLETE ||
           (run->ending == MESSAGE_RESUMED && run->spool && spool_has_blocks(run->spool) &&
            run->allocated_bytes && source_of(run->notes) != SOURCE_JAVA);
}

/* How much a run that is lost from the start would have allocated is not known. Where it is what
 * the command is for, it outranks all, so that a wrapper's trace cannot pass for it. */
static uint64_t rank_of(const struct choice *choice, const struct program_run *run)
{
    const char *wanted = choice->recording->process_name;
    g_autofree char *name = name_of(run);
    if (wanted && !g_str_equal(wanted, name))
        return 0;
    if (run->ending == MESSAGE_UNRECORDED)
        return wanted || run->is_first_process || g_str_equal(name, "java") ? UINT64_MAX : 1;
    if (run->ending == MESSAGE_FAILED && source_of(run->notes) == SOURCE_JAVA)
        return UINT64_MAX;
    return run->ending == MESSAGE_EMPTY ? 1 : 2 + run->allocated_bytes;
}

bool could_be_chosen(const struct choice *choice, const struct program_run *run)
{
    return !choice->best || rank_of(choice, run) > rank_of(choice, choice->best);
}

bool is_indispensable(const struct choice *choice, const struct program_run *run)
{
    return rank_of(choice, run) == UINT64_MAX;
}

bool has_chosen_trace(const struct choice *choice)
{
    return choice->best && has_trace(choice->best) && rank_of(choice, choice->best);
}

/* Returns whether it is new. */
static bool add_name(GPtrArray *names, const char *name)
{
    bool is_new = !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
    if (is_new)
        g_ptr_array_add(names, g_strdup(name));
    return is_new;
}

static char *list_names(const GPtrArray *names)
{
    GString *list = g_string_new("");
    for (guint index = 0; index < MIN(names->len, MOST_NAMES_SHOWN); index++)
        g_string_append_printf(list, "%s%s", index ? ", " : "", (char *)names->pdata[index]);
    if (names->len > MOST_NAMES_SHOWN)
        g_string_append_printf(list, " and %u more", names->len - MOST_NAMES_SHOWN);
    return g_string_free(list, FALSE);
}

/* The first that is free of STEM.hst, STEM-2.hst and so on. */
static char *unused_path(const char *stem)
{
    struct stat status;
    for (unsigned number = 1;; number++) {
        char *path = g_strdup_printf(number > 1 ? "%s-%u.hst" : "%s.hst", stem, number);
        if (lstat(path, &status) != 0)
            return path;
        g_free(path);
    }
}

static GString *notes_for(const struct choice *choice, const struct program_run *run)
{
    GString *notes = g_string_new(run->notes);
    if (run->ending != MESSAGE_COMPLETE)
        g_string_append(notes, "\npartial the process was killed");
    if (is_window_set(&choice->recording->window))
        g_string_append(notes, "\nwindow yes");
    return notes;
}

static void set_aside(const struct choice *choice, struct program_run *run)
{
    if (choice->recording->others_folder && has_trace(run) && run->allocated_bytes) {
        g_autofree char *name = name_of(run);
        g_autofree char *stem = g_build_filename(choice->recording->others_folder, name, NULL);
        g_autofree char *path = unused_path(stem);
        g_autoptr(GString) notes = notes_for(choice, run);
        g_string_append(notes, "\nprocesses several");
        spool_save(run->spool, path, notes->str);
    }
    free_run(run);
}

void offer_run(struct choice *choice, struct program_run *run)
{
    g_autofree char *name = name_of(run);
    if (run->allocated_bytes && run->ending != MESSAGE_EMPTY) {
        choice->allocated_bytes += run->allocated_bytes;
        choice->runs++;
        add_name(choice->names, name);
    }
    bool is_lost = run->ending == MESSAGE_UNRECORDED || run->ending == MESSAGE_FAILED;
    if (is_lost && add_name(choice->unrecorded, name) && !run->is_first_process)
        fprintf(stderr, "heapsim: %s is not recorded: %s\n", name, run->reason);
    if (!choice->is_saved && could_be_chosen(choice, run)) {
        struct program_run *beaten = choice->best;
        choice->best = run;
        run = beaten;
    }
    if (run)
        set_aside(choice, run);
}

[[noreturn]] static void fail_without_trace(const struct choice *choice, int status)
{
    const struct program_run *run = choice->best;
    const char *reason = run && run->reason ? run->reason
                         : status == SIGNAL_STATUS + SIGKILL
                             ? "the program was killed"
                             : "the program was killed, or Valgrind could not run it to its end";
    g_autofree char *name = run ? name_of(run) : NULL;
    if (run && !rank_of(choice, run))
        reason = g_strdup_printf("no process ran %s; those that allocated ran %s",
                                 choice->recording->process_name, list_names(choice->names));
    else if (run && run->ending == MESSAGE_UNRECORDED)
        reason = g_strdup_printf("cannot record %s: %s", name, reason);
    fail_with(status ? status : STATUS_FAILURE, "no trace was written: %s", reason);
}

/* A run that failed has seldom done the work that was meant, so it replaces nothing. */
static char *destination(const struct choice *choice, int status)
{
    const char *path = choice->trace_path;
    struct stat earlier;
    if ((!status && choice->best->ending == MESSAGE_COMPLETE) || stat(path, &earlier) != 0 ||
        !S_ISREG(earlier.st_mode) || !earlier.st_size)
        return g_strdup(path);
    int length = (int)(strlen(path) - (g_str_has_suffix(path, ".hst") ? strlen(".hst") : 0));
    g_autofree char *stem = g_strdup_printf("%.*s-failed", length, path);
    char *other = unused_path(stem);
    fprintf(stderr, "heapsim: the program did not end well, so %s is kept and its trace is %s\n",
            path, other);
    return other;
}

static void describe_tree(const struct choice *choice, const char *path, GString *notes)
{
    g_autofree char *unrecorded = list_names(choice->unrecorded);
    if (*unrecorded)
        g_string_append_printf(notes, "\nunrecorded %s", unrecorded);
    if (choice->runs < 2)
        return;
    g_string_append_printf(notes, "\nprocesses %u\nothers_allocated_bytes %lu", choice->runs,
                           choice->allocated_bytes - choice->best->allocated_bytes);
    g_autofree char *name = name_of(choice->best);
    g_autofree char *names = list_names(choice->names);
    fprintf(stderr, "heapsim: %s is of %s, which allocated %s of the %s in %u processes (%s); ",
            path, name, format_size(choice->best->allocated_bytes).text,
            format_size(choice->allocated_bytes).text, choice->runs, names);
    if (choice->recording->others_folder)
        fprintf(stderr, "the others are in %s\n", choice->recording->others_folder);
    else
        fputs("--process NAME picks another, and --others DIR keeps them all\n", stderr);
}

void save_choice(struct choice *choice, const struct outcome *outcome)
{
    int status = outcome ? outcome->status : 0;
    if (!has_chosen_trace(choice))
        fail_without_trace(choice, status);
    g_autofree char *path = destination(choice, status);
    g_autoptr(GString) notes = notes_for(choice, choice->best);
    if (outcome)
        g_string_append_printf(notes, "\nexit_status %d%s", status,
                               outcome->was_stopped ? "\nstopped yes" : "");
    describe_tree(choice, path, notes);
    spool_save(choice->best->spool, path, notes->str);
    warn_if_partial(path, notes->str);
    choice->is_saved = true;
}

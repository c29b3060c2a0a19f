#include "sim/sweep/slurm.h"

#include "support/fail.h"
#include "support/files.h"
#include "support/interruptions.h"
#include "support/memory.h"

#include <poll.h>

enum { SHORTEST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 30000 };
enum { MOST_SUBMISSIONS = 5, FIRST_RETRY_PAUSE_MS = 1000 };

/* A line for each task, with its reason for waiting. The mark tells those lines from headings. */
#define TASK_MARK "task:"
static const char queue_format[] = "--format=" TASK_MARK "%r";

/* A line for each array, or for each of its tasks, with the array's number. */
#define JOB_MARK "job:"
static const char job_format[] = "--format=" JOB_MARK "%F";

/* Paths reach it as arguments, so the shell never reads one as code. */
static const char task_script[] = "#!/bin/sh\n"
                                  "exec \"$1\" sweep-task \"$2\" \"$SLURM_ARRAY_TASK_ID\"\n";

struct answer {
    bool succeeded;
    char *text; /* what it printed, or if it failed, its complaint on one line */
};

/* Defaults for squeue and scancel, such as a state or a partition, would hide our tasks. */
static char **unfiltered_environment(void)
{
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_has_prefix(*name, "SCANCEL_"))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

static struct answer ask(const char *const *command)
{
    g_auto(GStrv) environment = unfiltered_environment();
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, &error))
        return (struct answer){false, g_strdup(error->message)};
    return (struct answer){
        !status, g_strdup(g_strstrip(status ? g_strdelimit(complaint, "\n", ' ') : output))};
}

static void lower_limit(int *limit, const char *configuration, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, configuration, 0, &match))
        return;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    int found = (int)g_ascii_strtoll(digits, NULL, 10);
    if (!found)
        fail("this Slurm cluster allows no job arrays");
    *limit = *limit ? MIN(*limit, found) : found;
}

void contact_slurm(struct slurm *slurm)
{
    for (const char *const *name =
             (const char *[]){"sbatch", "squeue", "scancel", "scontrol", NULL};
         *name; name++) {
        g_autofree char *path = g_find_program_in_path(*name);
        if (!path)
            fail("--slurm needs Slurm's %s, which is not on PATH", *name);
    }
    struct answer answer = ask((const char *[]){"scontrol", "show", "config", NULL});
    if (!answer.succeeded)
        fail("cannot reach Slurm: %s", answer.text);
    lower_limit(&slurm->most_in_array, answer.text, "MaxArraySize *= *(\\d+)");
    lower_limit(&slurm->most_in_array, answer.text, "max_array_tasks=(\\d+)");
    g_free(answer.text);
}

/* sbatch refuses two ways of setting it. */
static bool sets_memory(const struct slurm *slurm)
{
    for (guint index = 0; slurm->sbatch_options && index < slurm->sbatch_options->len; index++)
        if (g_regex_match_simple("^--mem(=|-per-|$)", slurm->sbatch_options->pdata[index],
                                 G_REGEX_RAW, 0))
            return true;
    return g_getenv("SBATCH_MEM_PER_NODE") || g_getenv("SBATCH_MEM_PER_CPU");
}

static char *write_script(const struct job_array *array)
{
    char *path = g_build_filename(array->folder, "task.sh", NULL);
    struct output output = output_open(path);
    output_write(&output, task_script, strlen(task_script));
    output_commit(&output);
    return path;
}

/* Slurm fills in no task number if a log's path has a backslash, so those tasks share one log. */
static bool shares_log(const struct job_array *array)
{
    return strchr(array->folder, '\\');
}

char *task_log_path(const struct job_array *array, guint index)
{
    return g_strdup_printf("%s/%u.log", array->folder, shares_log(array) ? 0 : index);
}

static char *log_option(const struct job_array *array, const char *option)
{
    g_autoptr(GString) folder = g_string_new(array->folder);
    if (shares_log(array))
        g_string_replace(folder, "\\", "\\\\", 0);
    else
        g_string_replace(folder, "%", "%%", 0);
    return g_strdup_printf("--%s=%s/%s.log", option, folder->str, shares_log(array) ? "0" : "%a");
}

/* Our options follow the user's, and so prevail. Slurm is not to requeue a task, because then its
 * attempts could not be counted. */
static GPtrArray *submission(const struct slurm *slurm, const struct job_array *array,
                             const char *name)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup("sbatch"));
    for (guint index = 0; slurm->sbatch_options && index < slurm->sbatch_options->len; index++)
        g_ptr_array_add(words, g_strdup(slurm->sbatch_options->pdata[index]));
    if (!sets_memory(slurm))
        g_ptr_array_add(words,
                        g_strdup_printf("--mem=%luM", divide_up(array->task_bytes, 1 << 20)));
    char *own[] = {g_strdup("--parsable"),
                   g_strdup("--no-requeue"),
                   g_strdup_printf("--array=0-%u%%%d", array->count - 1,
                                   slurm->most_at_once ? slurm->most_at_once : (int)array->count),
                   g_strconcat("--job-name=", name, NULL),
                   g_strdup("--open-mode=append"),
                   log_option(array, "output"),
                   log_option(array, "error"),
                   write_script(array),
                   g_strdup(slurm->program),
                   g_strdup(array->tasks_path),
                   NULL};
    for (size_t index = 0; index < G_N_ELEMENTS(own); index++)
        g_ptr_array_add(words, own[index]);
    return words;
}

/* The array of one submission. It is found by its name, which unlike its number is known even if
 * sbatch never answered. */
struct job {
    const struct job_array *array;
    char *name;
    char *place;     /* the option that names its cluster, or null for the usual one */
    char *number;    /* null until it is known */
    int submissions; /* after more than one, an earlier may yet reach the queue */
};

/* Returns null if squeue's answer lists no task. */
static char *describe_queue(const char *answer, guint count)
{
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    const char *reason = NULL;
    guint left = 0;
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, TASK_MARK))
            continue;
        left++;
        if (!reason && !g_str_equal(*line, TASK_MARK "None"))
            reason = *line + strlen(TASK_MARK);
    }
    return left ? g_strdup_printf("%u of %u tasks left%s%s", left, count,
                                  reason ? "; waiting: " : "", reason ? reason : "")
                : NULL;
}

/* The cluster that the user's options send the job to, as an option for squeue and scancel. */
static char *chosen_place(const struct slurm *slurm)
{
    const char *clusters = g_getenv("SBATCH_CLUSTERS");
    guint count = slurm->sbatch_options ? slurm->sbatch_options->len : 0;
    for (guint index = 0; index < count; index++) {
        const char *word = slurm->sbatch_options->pdata[index];
        if (g_regex_match_simple("^(-M|--clusters?)$", word, G_REGEX_RAW, 0) && index + 1 < count)
            clusters = slurm->sbatch_options->pdata[++index];
        else if (g_regex_match_simple("^--clusters?=", word, G_REGEX_RAW, 0))
            clusters = strchr(word, '=') + 1;
        else if (g_str_has_prefix(word, "-M"))
            clusters = word + strlen("-M");
    }
    return clusters ? g_strconcat("--clusters=", clusters, NULL) : NULL;
}

/* Returns false if heapsim was interrupted. */
static bool pause_for(int milliseconds)
{
    if (!is_interrupted())
        poll(NULL, 0, milliseconds);
    return !is_interrupted();
}

/* Takes over `state`. */
static void say_if_new(const struct job *job, char **said, char *state)
{
    if (g_strcmp0(state, *said) != 0)
        fprintf(stderr, "[Slurm job %s] %s\n", job->number ? job->number : job->name, state);
    g_free(*said);
    *said = state;
}

/* Takes the first array of that name for the job's, unless its number is known, and cancels any
 * other. `states` says which to list. Returns null, or squeue's complaint. */
static char *keep_one_array(struct job *job, const char *states)
{
    struct answer answer = ask((const char *[]){"squeue", "--noheader", "--all", states, job_format,
                                                "--name", job->name, job->place, NULL});
    if (!answer.succeeded)
        return answer.text;
    g_auto(GStrv) lines = g_strsplit(answer.text, "\n", -1);
    g_free(answer.text);
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, JOB_MARK) || (line > lines && g_str_equal(*line, line[-1])))
            continue;
        const char *number = *line + strlen(JOB_MARK);
        if (!job->number)
            job->number = g_strdup(number);
        else if (!g_str_equal(number, job->number))
            g_free(ask((const char *[]){"scancel", "--name", job->name, number, job->place, NULL})
                       .text);
    }
    return NULL;
}

/* Whether a submission that got no answer was accepted. Only squeue's own answer can say that it
 * was not. Slurm soon forgets a finished job, but that has left a log. */
static bool was_accepted(struct job *job)
{
    g_autofree char *said = NULL;
    for (int pause = FIRST_RETRY_PAUSE_MS << (job->submissions - 1); pause_for(pause);
         pause = MIN(2 * pause, LONGEST_PAUSE_MS)) {
        g_autofree char *complaint = keep_one_array(job, "--states=all");
        if (!complaint)
            break;
        say_if_new(job, &said, g_strconcat("still looking for it, though ", complaint, NULL));
    }
    g_autofree char *log_path = task_log_path(job->array, 0);
    return job->number || g_file_test(log_path, G_FILE_TEST_EXISTS);
}

/* These are Slurm's words for a request or a reply that was lost or late. sbatch then gives up,
 * though the controller may have queued the job, or may still. */
static bool went_unanswered(const char *complaint)
{
    return g_regex_match_simple(
        "timed out|Zero Bytes were transmitted|Unable to contact slurm controller", complaint,
        G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Returns null once the job is in Slurm's hands or heapsim is interrupted; else why not. */
static char *submit(struct job *job, const char *const *command)
{
    while (!is_interrupted()) {
        struct answer answer = ask(command);
        g_autofree char *text = answer.text;
        job->submissions++;
        if (answer.succeeded) { /* JOB, or JOB;CLUSTER if the user chose a cluster */
            job->number = g_strndup(text, strcspn(text, ";"));
            if (strchr(text, ';')) {
                g_free(job->place);
                job->place = g_strconcat("--clusters=", strchr(text, ';') + 1, NULL);
            }
            return NULL;
        }
        if (!went_unanswered(text))
            return g_strconcat("Slurm refused the job: ", text, NULL);
        fprintf(stderr, "[Slurm job %s] looking for it in the queue, after %s\n", job->name, text);
        if (was_accepted(job))
            return NULL;
        if (job->submissions == MOST_SUBMISSIONS)
            return g_strdup_printf("Slurm answered none of %d submissions, and the same command "
                                   "resumes: %s",
                                   MOST_SUBMISSIONS, text);
    }
    return NULL;
}

/* A controller that does not answer may be restarting, and the tasks run on without it. */
static void wait_for_tasks(struct job *job)
{
    g_autofree char *said = NULL;
    for (int pause = SHORTEST_PAUSE_MS; pause_for(pause);
         pause = MIN(pause + pause / 10, LONGEST_PAUSE_MS)) {
        if (job->submissions > 1)
            g_free(keep_one_array(job, "--states=PENDING,RUNNING"));
        struct answer answer =
            ask((const char *[]){"squeue", "--noheader", "--all", "--array", queue_format, "--name",
                                 job->name, job->place, NULL});
        g_autofree char *text = answer.text;
        g_autofree char *state = answer.succeeded
                                     ? describe_queue(text, job->array->count)
                                     : g_strconcat("still waiting, though ", text, NULL);
        if (is_interrupted() || !state)
            return;
        say_if_new(job, &said, g_steal_pointer(&state));
    }
}

void run_job_array(const struct slurm *slurm, const struct job_array *array)
{
    g_autofree char *name = g_path_get_basename(array->folder);
    g_autoptr(GPtrArray) words = submission(slurm, array, name);
    struct job job = {array, name, chosen_place(slurm)};
    defer_interruptions(0);
    g_autofree char *failure = submit(&job, (const char **)words->pdata);
    if (!failure)
        wait_for_tasks(&job);
    g_autofree char *place = job.place;
    g_free(job.number);

    /* Even after a failure, a submission that got no answer may be in the queue. */
    if (is_interrupted() || failure) {
        struct answer cancelled = ask((const char *[]){"scancel", "--name", name, place, NULL});
        g_autofree char *complaint = cancelled.text;
        if (!is_interrupted())
            fail("%s", failure);
        if (cancelled.succeeded)
            fputs("heapsim: interrupted; the tasks are cancelled, and the same command resumes\n",
                  stderr);
        else
            fprintf(stderr, "heapsim: interrupted; run 'scancel --name %s', which failed: %s\n",
                    name, complaint);
    }
    allow_interruptions();
}

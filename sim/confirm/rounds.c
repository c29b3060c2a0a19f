#include "sim/confirm/rounds.h"

#include "sim/confirm/following.h"
#include "sim/confirm/mallocs.h"
#include "sim/confirm/sightings.h"
#include "sim/confirm/vm.h"
#include "support/fail.h"
#include "support/interruptions.h"

static void set_up(const struct confirmation *confirmation, const struct contender *contender,
                   struct trial *trial)
{
    (confirmation->is_java ? set_up_vm : set_up_malloc)(trial, contender);
}

/* A heap that is too small is a result; any other failure is an error. */
static void judge_ending(const struct confirmation *confirmation, struct contender *contender,
                         const struct trial *trial)
{
    contender->is_too_small = confirmation->is_java && ran_out_of_memory(trial);
    char *failure = contender->is_too_small ? NULL : why_trial_failed(confirmation, trial);
    if (failure)
        fail("under %s, %s %s", contender->label, confirmation->command[0], failure);
}

bool rehearse(struct confirmation *confirmation, struct contender *contender, struct trial *trial)
{
    set_up(confirmation, contender, trial);
    set_up_witness(trial);
    if (!run_trial(confirmation, trial))
        return false;
    if (!confirmation->is_java && !contender->needs_cxx_library && saw_foreign_new(trial)) {
        contender->needs_cxx_library = true; /* two allocators were mixed, so it may have crashed */
        trial_free(trial);
        *trial = trial_start();
        return rehearse(confirmation, contender, trial);
    }
    judge_ending(confirmation, contender, trial);
    check_sightings(confirmation, contender, trial);
    return true;
}

static void require_followed(struct confirmation *confirmation, const struct contender *contender,
                             const struct trial *trial)
{
    char *reason = why_not_followed(confirmation, contender->oracle, trial);
    if (reason)
        fail("under %s the run departs from the trace: %s%s", contender->label, reason,
             contender->oracle == ORACLE_PROGRAM ? ". " DEPARTURE_ADVICE : "");
    if (read_progress(confirmation, contender->oracle).late_size_queries)
        add_caution(confirmation, "The program asks malloc_usable_size about blocks that the "
                                  "oracle has freed, and gets wrong answers.");
}

static void measure(struct confirmation *confirmation, struct contender *contender)
{
    SCOPED_TRIAL trial = trial_start();
    bool has_shim = confirmation->oracle != ORACLE_PROGRAM;
    set_up(confirmation, contender, &trial);
    if (has_shim)
        set_up_shim(confirmation, contender, &trial, false);
    if (!run_trial(confirmation, &trial))
        return;
    if (has_shim)
        require_followed(confirmation, contender, &trial);
    judge_ending(confirmation, contender, &trial);
    if (contender->is_too_small) {
        g_array_set_size(contender->samples, 0);
        return;
    }
    struct sample sample = {{[MEASURE_CPU] = trial.reading.cpu_seconds,
                             [MEASURE_ELAPSED] = trial.reading.elapsed_seconds,
                             [MEASURE_RESIDENT] = (double)trial.reading.resident_bytes}};
    if (confirmation->is_java)
        read_vm_log(&trial, contender, &sample);
    g_array_append_val(contender->samples, sample);
}

/* Each round starts one contender later, so that none keeps a place that drift favours. */
void run_rounds(struct confirmation *confirmation, int rounds)
{
    const GPtrArray *contenders = confirmation->contenders;
    fputs("heapsim: a first round, which is not measured\n", stderr);
    for (guint index = 0; index < contenders->len; index++) {
        SCOPED_TRIAL trial = trial_start();
        rehearse(confirmation, contenders->pdata[index], &trial);
    }
    for (int round = 0; round < rounds && !is_interrupted(); round++) {
        fprintf(stderr, "heapsim: round %d of %d\n", round + 1, rounds);
        for (guint turn = 0; turn < contenders->len; turn++) {
            struct contender *contender = contenders->pdata[(round + turn) % contenders->len];
            if (!contender->is_too_small)
                measure(confirmation, contender);
        }
    }
}

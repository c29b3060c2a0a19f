#include "sim/confirm/proof.h"

#include "sim/confirm/following.h"
#include "sim/confirm/mallocs.h"
#include "sim/confirm/rounds.h"
#include "support/fail.h"

static char *why_streams_differ(const char *name, const struct output *plain,
                                const struct output *other)
{
    g_autoptr(GBytes) first = contents_of(plain);
    g_autoptr(GBytes) second = contents_of(other);
    if (g_bytes_equal(first, second))
        return NULL;
    size_t first_bytes, second_bytes, same = 0;
    const char *first_text = g_bytes_get_data(first, &first_bytes);
    const char *second_text = g_bytes_get_data(second, &second_bytes);
    while (same < MIN(first_bytes, second_bytes) && first_text[same] == second_text[same])
        same++;
    return g_strdup_printf("its %s differs from a plain run's at byte %zu", name, same + 1);
}

static char *why_results_differ(const struct trial *plain, const struct trial *other)
{
    char *reason = why_streams_differ("standard output", &plain->output, &other->output);
    if (!reason)
        reason = why_streams_differ("standard error", &plain->errors, &other->errors);
    if (!reason && plain->reading.ending != other->reading.ending)
        reason = g_strdup("its exit status differs from a plain run's");
    return reason;
}

/* Returns false if it was interrupted. Else `reason` is null, or says how the run went wrong. */
static bool run_shimmed(struct confirmation *confirmation, const struct contender *contender,
                        const struct trial *plain, char **reason)
{
    SCOPED_TRIAL trial = trial_start();
    set_up_malloc(&trial, contender);
    set_up_shim(confirmation, contender, &trial, true);
    if (!run_trial(confirmation, &trial))
        return false;
    *reason = why_not_followed(confirmation, contender->oracle, &trial);
    if (!*reason)
        *reason = why_results_differ(plain, &trial);
    return true;
}

/* The control has the program's own frees, so that a later difference is the oracle's doing. */
static bool passes_control(struct confirmation *confirmation, const struct contender *contender,
                           const struct trial *plain)
{
    struct contender control = *contender;
    control.oracle = ORACLE_PROGRAM;
    char *reason = NULL;
    bool has_run = run_shimmed(confirmation, &control, plain, &reason);
    if (reason)
        fail("under %s the program does not repeat itself even with its own frees: "
             "%s. " DEPARTURE_ADVICE,
             contender->type->name, reason);
    return has_run;
}

static json_t *prove(struct confirmation *confirmation, struct contender *contender)
{
    SCOPED_TRIAL plain = trial_start();
    char *reason = NULL;
    if (!rehearse(confirmation, contender, &plain) ||
        !passes_control(confirmation, contender, &plain) ||
        !run_shimmed(confirmation, contender, &plain, &reason))
        return NULL;
    struct script_header progress = read_progress(confirmation, contender->oracle);
    if (reason)
        fail("under %s the program needs a block that the oracle has freed: %s%s", contender->label,
             reason, progress.late_size_queries ? ". It asks malloc_usable_size about some" : "");
    g_autoptr(GBytes) output = contents_of(&plain.output);
    return json_pack("{sososo}", "allocations", json_count(progress.allocations), "poisoned_blocks",
                     json_count(progress.freed_blocks), "same_output_bytes",
                     json_count(g_bytes_get_size(output)));
}

json_t *prove_oracle(struct confirmation *confirmation)
{
    json_auto_t *proofs = json_object();
    for (guint index = 0; index < confirmation->contenders->len; index++) {
        struct contender *contender = confirmation->contenders->pdata[index];
        json_t *proof = prove(confirmation, contender);
        if (!proof)
            return NULL;
        if (!index && !get_count(proof, "same_output_bytes"))
            fputs("heapsim: warning: the program prints nothing, so this proves little\n", stderr);
        put(proofs, contender->type->name, proof);
    }
    return json_pack("{sssO}", "oracle", oracle_names[confirmation->oracle], "proved_under",
                     proofs);
}

#include "sim/runs/applicability.h"

#include "sim/tape/claims.h"
#include "support/fail.h"
#include "traces/notes.h"

bool tape_lacks(const struct tape *tape, const char *what)
{
    return notes_lack(tape->notes, what);
}

/* What to ask for instead. The default oracle is not swapped silently: results under different
 * oracles would then pass for comparable. */
static const char *advise(const struct tape *tape, const struct manager_type *type)
{
    if (!lack_that_voids(tape->notes, oracle_names[ORACLE_REACH]))
        return "; use --oracle reach";
    if (lack_that_voids(tape->notes, oracle_names[ORACLE_PROGRAM]))
        return "";
    return type->class->kind == COLLECTOR ? "; try --manager lea --oracle program"
                                          : "; add --oracle program (the default is reach)";
}

static const struct lack *lack_for(const struct tape *tape, const struct manager_type *type,
                                   enum oracle oracle)
{
    bool collects = type->class->kind == COLLECTOR;
    return lack_that_voids(tape->notes, oracle_names[collects ? ORACLE_REACH : oracle]);
}

char *why_not_applicable(const struct tape *tape, const struct manager_type *type,
                         enum oracle oracle)
{
    bool collects = type->class->kind == COLLECTOR;
    const struct lack *lack = lack_for(tape, type, oracle);
    if (lack)
        return g_strdup_printf("the %s %s cannot replay %s, which lacks %s, so %s%s",
                               collects ? "collector" : "oracle",
                               collects ? type->name : oracle_names[oracle], tape->name, lack->name,
                               lack->consequence, advise(tape, type));
    return type->class->missing ? type->class->missing(type) : NULL;
}

char *why_skipped(const struct tape *tape, const struct manager_type *type, enum oracle oracle)
{
    const struct lack *lack = lack_for(tape, type, oracle);
    if (!lack)
        return why_not_applicable(tape, type, oracle);
    bool collects = type->class->kind == COLLECTOR;
    return g_strdup_printf("%s%s cannot replay a trace that lacks %s",
                           collects ? "a collector" : "the oracle ",
                           collects ? "" : oracle_names[oracle], lack->name);
}

void warn_of_skewed_runs(const struct tape *tape)
{
    for (const struct lack *lack = known_lacks; lack->name; lack++)
        if (lack->skews_runs && tape_lacks(tape, lack->name))
            warn_of_lack(tape->name, lack);
    warn_if_irregular(tape->name, tape->notes);
    g_auto(GStrv) cautions = list_cautions(tape);
    for (char **caution = cautions; *caution; caution++)
        fprintf(stderr, "heapsim: %s: %s\n", tape->name, *caution);
}

void require_applicable(const struct tape *tape, const struct manager_type *type,
                        enum oracle oracle)
{
    char *reason = why_not_applicable(tape, type, oracle);
    if (reason)
        fail("%s", reason);
    warn_of_skewed_runs(tape);
}

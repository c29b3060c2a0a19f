#include "sim/confirm/following.h"

#include "allocators/real/libraries.h"
#include "sim/confirm/disguise.h"
#include "sim/confirm/script.h"
#include "support/fail.h"
#include "traces/notes.h"

#include <errno.h>
#include <unistd.h>

static const char *why_unfollowable(const struct confirmation *confirmation)
{
    const struct trace_totals *totals = &confirmation->tape->summary->totals;
    g_autofree char *forks = find_note(confirmation->tape->notes, "forks");
    if (confirmation->is_java)
        return "is of a Java program, which calls no malloc";
    if (!confirmation->program)
        return "does not name its program, as a recording does";
    if (totals->events[EVENT_FORK])
        return "is of a forked child, so it starts with another process's allocations";
    if (forks && !g_str_equal(forks, "0"))
        return "is of a program that forks, and the oracle does not know what its children use";
    if (covers_part(confirmation->tape))
        return "covers only a window or a part of a run";
    return totals->threads > 1 ? "has several threads, whose order a real run would not repeat"
                               : NULL;
}

void require_followable(const struct confirmation *confirmation)
{
    const char *reason = why_unfollowable(confirmation);
    if (reason)
        fail("a real run cannot take an oracle's frees from %s, which %s", confirmation->tape->name,
             reason);
}

void set_up_shim(struct confirmation *confirmation, const struct contender *contender,
                 struct trial *trial, bool poisons)
{
    const struct tape *tape = confirmation->tape;
    struct output *script = &confirmation->scripts[contender->oracle];
    if (!script->stream)
        *script = write_script(tape, contender->oracle);
    struct script_header header = {.slots = tape->summary->slots,
                                   .frees_when_asked = contender->oracle == ORACLE_PROGRAM,
                                   .poisons = poisons,
                                   .skips_library =
                                       !is_c_library(contender->type) && !has_other_malloc(tape)};
    g_strlcpy(header.program, confirmation->program, sizeof header.program);
    write_disguise(confirmation, contender, header.edits);
    output_flush(script);
    fseek(script->stream, 0, SEEK_SET);
    output_write(script, &header, sizeof header);
    output_flush(script);
    g_autofree char *path = shared_path(script);
    set_variable(trial, SCRIPT_VARIABLE, path);
    preload_companion(trial, "shim.so");
}

struct script_header read_progress(const struct confirmation *confirmation, enum oracle oracle)
{
    const struct output *script = &confirmation->scripts[oracle];
    struct script_header header;
    if (pread(fileno(script->stream), &header, sizeof header, 0) != sizeof header)
        fail("cannot read %s: %s", script->path, g_strerror(errno));
    return header;
}

char *why_not_followed(const struct confirmation *confirmation, enum oracle oracle,
                       const struct trial *trial)
{
    struct script_header progress = read_progress(confirmation, oracle);
    uint64_t traced = confirmation->tape->summary->totals.objects;
    if (!progress.was_followed)
        return g_strdup_printf("the command did not run %s", confirmation->program);
    if (*progress.departure)
        return g_strndup(progress.departure, sizeof progress.departure);
    g_autofree char *failure = why_trial_failed(confirmation, trial);
    if (failure)
        return g_strdup_printf("after allocation %lu it %s", progress.allocations, failure);
    if (progress.allocations < traced)
        return g_strdup_printf("it ends after %lu of the trace's %lu allocations",
                               progress.allocations, traced);
    return NULL;
}

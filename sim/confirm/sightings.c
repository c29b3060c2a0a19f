#include "sim/confirm/sightings.h"

#include "allocators/real/libraries.h"
#include "support/fail.h"
#include "support/printable.h"

#include <stdlib.h>

#define WHY_UNSEEN                                                                                 \
    "a static or set-user-ID program ignores LD_PRELOAD, and a wrapper must pass it on"

void set_up_witness(struct trial *trial)
{
    g_autofree char *path = shared_path(&trial->sightings);
    set_variable(trial, WITNESS_VARIABLE, path);
    preload_companion(trial, "witness.so");
}

static bool is_traced_program(const struct confirmation *confirmation, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *printable = make_printable(name);
    return g_strcmp0(printable, confirmation->program) == 0;
}

static void check_malloc(const struct contender *contender, const struct sighting *sighting)
{
    g_autofree char *path = library_path(contender->type);
    g_autofree char *resolved = realpath(path, NULL);
    if (g_strcmp0(resolved, sighting->malloc_file) != 0)
        fail("%s was preloaded, but %s gets its malloc from %s", contender->type->name,
             sighting->program, sighting->malloc_file);
}

/* A program that the command names, and the witness never saw, has most likely run without it. */
static void explain_absence(struct confirmation *confirmation, const struct contender *contender,
                            size_t sightings)
{
    bool is_named = false;
    for (char **word = confirmation->command; *word; word++)
        is_named |= is_traced_program(confirmation, *word);
    if (!confirmation->is_java && (is_named || !sightings))
        fail("%s ran without %s: " WHY_UNSEEN,
             is_named ? confirmation->program : confirmation->command[0], contender->type->name);
    if (!confirmation->program)
        return;
    if (contender == confirmation->contenders->pdata[0])
        fprintf(stderr,
                "heapsim: warning: the trace is of %s, which the command was not seen to run\n",
                confirmation->program);
    add_caution(confirmation,
                "The trace is of %s, which the command was not seen to run. It is another "
                "program, or runs without the preloaded library.",
                confirmation->program);
}

bool saw_foreign_new(const struct trial *trial)
{
    g_autoptr(GBytes) contents = contents_of(&trial->sightings);
    const struct sighting *sightings = g_bytes_get_data(contents, NULL);
    for (size_t index = 0; index < g_bytes_get_size(contents) / sizeof *sightings; index++)
        if (sightings[index].new_bypasses_malloc)
            return true;
    return false;
}

void check_sightings(struct confirmation *confirmation, const struct contender *contender,
                     const struct trial *trial)
{
    g_autoptr(GBytes) contents = contents_of(&trial->sightings);
    const struct sighting *sightings = g_bytes_get_data(contents, NULL);
    size_t count = g_bytes_get_size(contents) / sizeof *sightings;
    bool is_seen = false, has_several = false;
    for (size_t index = 0; index < count; index++) {
        is_seen |= is_traced_program(confirmation, sightings[index].program);
        has_several |= sightings[index].process != sightings[0].process;
    }
    if (!is_seen)
        explain_absence(confirmation, contender, count);
    for (size_t index = 0; index < count && !confirmation->is_java; index++)
        if (!is_seen || is_traced_program(confirmation, sightings[index].program))
            check_malloc(contender, &sightings[index]);
    if (has_several)
        add_caution(confirmation, "The command runs several processes. The real times are of all, "
                                  "and the real size of the largest; the predictions are of one.");
}

/* The reference-counting collectors by name, and their options. docs/counting.md describes them. */
#include "collectors/counter.h"

#include <glib.h>

enum { BITS, OVERFLOW, CYCLES, BORN };
enum { WORD = 0 };
enum { BY_TRACING, BY_TRIAL };
enum { DIRTY, CLEAN, DEAD };

_Static_assert(MOST_COUNT_BITS == 7, "the choices below are indexed by their bits");

#define BITS_AND_OVERFLOW                                                                          \
    {"bits", {"word", "1", "2", "3", "4", "5", "6", "7"}},                                         \
    {                                                                                              \
        "overflow",                                                                                \
        {                                                                                          \
            "table", "stuck", "restored"                                                           \
        }                                                                                          \
    }

static const struct manager_option count_options[] = {BITS_AND_OVERFLOW, {0}};
static const struct manager_option cycle_options[] = {
    BITS_AND_OVERFLOW, {"cycles", {"trace", "trial"}}, {0}};
static const struct manager_option all_options[] = {
    BITS_AND_OVERFLOW, {"cycles", {"trace", "trial"}}, {"born", {"dirty", "clean", "dead"}}, {0}};

static const char *find_conflict(const uint64_t *chosen)
{
    if (chosen[CYCLES] == BY_TRIAL && chosen[BITS] != WORD && chosen[OVERFLOW] != OVERFLOW_TABLE)
        return "trial deletion needs exact counts; add bits=word or overflow=table";
    return NULL;
}

static struct manager *create(const struct manager_setup *setup, enum timing timing,
                              struct plan plan)
{
    const uint64_t *chosen = setup->type->chosen;
    struct counter *counter = g_new0(struct counter, 1);
    counter->plan = plan;
    counter->timing = timing;
    counter->count_mask = ((UINT64_C(1) << chosen[BITS]) - 1) * COUNT_UNIT;
    counter->overflow = chosen[OVERFLOW];
    counter->tries_deletion = chosen[CYCLES] == BY_TRIAL;
    counter->born_clean = chosen[BORN] >= CLEAN;
    counter->born_dead = chosen[BORN] == DEAD;
    return counter_open(counter, setup);
}

static struct manager *create_immediate(const struct manager_setup *setup)
{
    return create(setup, IMMEDIATE, (struct plan){CELLS});
}

static struct manager *create_deferred(const struct manager_setup *setup)
{
    return create(setup, DEFERRED, (struct plan){CELLS});
}

static struct manager *create_coalescing(const struct manager_setup *setup)
{
    return create(setup, COALESCING, (struct plan){CELLS, allocate_in_cells});
}

static struct manager *create_ulterior(const struct manager_setup *setup)
{
    return create(setup, COALESCING,
                  (struct plan){NURSERY | CELLS, allocate_by_bumping, .largest_nursery = 4 << 20});
}

static struct manager *create_on_lines(const struct manager_setup *setup)
{
    return create(setup, COALESCING, (struct plan){LINES, allocate_in_lines});
}

#define DEFINE_COUNTER(identifier, name, summary, create, options, bits, born)                     \
    const struct manager_type identifier##_type = {                                                \
        name,         COLLECTOR, summary,                                                          \
        create,       options,   {bits, OVERFLOW_RESTORED, BY_TRACING, born},                      \
        find_conflict};

DEFINE_COUNTER(rc_naive, "rc-naive", "immediate reference counting, roots too", create_immediate,
               cycle_options, WORD, DIRTY)
DEFINE_COUNTER(rc_deferred, "rc-deferred", "counts each write at once, and roots at collections",
               create_deferred, cycle_options, WORD, DIRTY)
DEFINE_COUNTER(rc_standard, "rc-standard", "deferred and coalescing counts, in a word of their own",
               create_coalescing, all_options, WORD, DIRTY)
DEFINE_COUNTER(rc, "rc", "coalescing counts in four bits; new objects are born clean and dead",
               create_coalescing, all_options, 4, DEAD)
DEFINE_COUNTER(rc_age, "rc-age", "age-oriented: traces the young in place, and counts the old",
               create_coalescing, cycle_options, WORD, DEAD)
DEFINE_COUNTER(urc, "urc", "Ulterior: a copying nursery of 4 MB over a counted space",
               create_ulterior, cycle_options, WORD, DEAD)
DEFINE_COUNTER(rcimmix, "rcimmix", "counts objects and lines on Immix; copies young survivors",
               create_on_lines, count_options, 3, DEAD)

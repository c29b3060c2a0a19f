/* The state and the options of the reference-counting collectors.
 *
 * Just after a collection, an object's count is the number of roots and of fields of objects in the
 * heap that point to it, unless it has stuck at the largest that its bits hold. An object is in the
 * heap while its space retains it; to free it is to have the space discard it. */
#ifndef COLLECTORS_COUNTER_H
#define COLLECTORS_COUNTER_H

#include "collectors/barriers/objects.h"
#include "collectors/count_statistics.h"
#include "collectors/overflow_table.h"

enum timing {
    IMMEDIATE, /* every write and every root is counted as it happens */
    DEFERRED,  /* writes are; roots only at collections */
    COALESCING /* an object's fields are counted out at its first write, and in at the collection */
};

/* Where a count is kept. The first three are bits of the header, and say what happens when those
 * are full; they are in the order of the choices of the option `overflow`. */
enum count_storage {
    BITS_AND_TABLE, /* the excess goes in a table */
    BITS_STUCK,     /* the count stays at its largest for good */
    BITS_RESTORED,  /* it stays there until a backup trace */
    WHOLE_WORD      /* the word after the header */
};

enum birth_state {
    BORN_DIRTY, /* logged, and with a count of one that the next collection takes back */
    BORN_CLEAN, /* its fields are not counted unless it gets an increment */
    BORN_DEAD   /* nor is it in the heap until then */
};

enum cycle_collection { BY_TRACING, BY_TRIAL };

static_assert(MOST_COUNT_BITS == 7, "the choices of `bits` are indexed by their number");

#define COUNT_OPTIONS(X, bits)                                                                     \
    X(bits, "bits", {"word", "1", "2", "3", "4", "5", "6", "7"})                                   \
    X(BITS_RESTORED, "overflow", {"table", "stuck", "restored"})
#define CYCLES_OPTION(X) X(BY_TRACING, "cycles", {"trace", "trial"})
#define BORN_OPTION(X, born) X(born, "born", {"dirty", "clean", "dead"})

/* For a class's `calibrations`: settings under which the table and trial deletion are at work. */
#define RARE_RULES "bits=2:overflow=table:cycles=trial"

enum { NO_BITS = 0 }; /* the choice bits=word */

/* The options that the loops depend on. */
struct counting_rules {
    enum count_storage storage;
    enum birth_state born;
    enum cycle_collection cycles;
};

/* A collector's loops as compiled for one set of rules; see collectors/counting.h. */
struct counting_variant {
    struct counting_rules rules;
    address (*allocate)(struct manager *manager, const struct shape *shape, uint64_t identity);
    write_player *play_writes;
    address (*adopt)(struct collector *collector, address object);
    bool (*free_the_doomed)(struct collector *collector, uint64_t most);
    void (*settle_counts)(struct collector *collector);
    void (*collect_cycles)(struct collector *collector);
};

/* The start of a counting plan's struct. */
struct counter {
    struct collector collector;
    struct counting_variant variant;
    uint64_t count_mask; /* the header's bits that hold a count; 0 if that has a word */

    struct object_log log;
    struct bump_range overwritten, born, *roots; /* decrements for the next collection */
    struct bump_range root_buffers[2];
    struct bump_range doomed;     /* objects whose count has been zero, and may be still */
    struct bump_range candidates; /* objects whose count has fallen, but not to zero */
    struct overflow_table table;
    struct tally tally;
};

/* For a plan's `conflict`. */
const char *counting_conflict(struct choices choices);

/* Reads the options, and installs the one of the `variants`, which end with null, that follows
 * them. */
void counter_start(struct counter *counter, const struct manager_setup *setup, enum timing timing,
                   const struct counting_variant *const *variants);

/* For the barrier's `start`. */
void counter_start_buffers(struct counter *counter);

/* Forgets every pending change of a count, before a backup trace counts from scratch. */
void counter_drop_pending(struct counter *counter);

#endif

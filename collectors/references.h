/* What a collection does for the program's soft, weak, final and phantom references. A referent is
 * in no pointer field. The oracle has settled when it stops being strongly reachable, and the trace
 * holds whatever the program then did about that. This leaves the work of finding and clearing the
 * references, and the room that soft referents take. */
#ifndef COLLECTORS_REFERENCES_H
#define COLLECTORS_REFERENCES_H

#include "sim/interface/manager.h"
#include "support/number_map.h"

/* Only a plan that traces with plan.h's `trace` may list this. Others clear soft references as
 * they do weak ones. */
enum soft_policy { CLEAR_SOFT, KEEP_SOFT };
#define SOFT_OPTION(X, usual) X(usual, "soft", {"clear", "keep"})

struct collector;

struct references {
    /* The first `old_count` are out of a young collection's sight, and so are their referents. */
    ARRAY(struct referral) entries;
    size_t old_count;
    struct number_map places; /* from a slot to the index of its latest entry, plus one */

    /* What a young collection leaves at or above this address is still young; 0 if nothing is. A
     * collector whose young objects lie anywhere gives the function instead. */
    address young_base;
    bool (*is_young_object)(const struct collector *collector, address object);

    enum soft_policy policy;
    bool is_young;   /* the collection under way leaves the old objects alone */
    bool keeps_soft; /* it keeps what only soft references hold */
    bool has_kept;   /* and it has found some; afterwards, the last one did */
    bool must_clear; /* the next one may not */
};

/* A collector's `refer`. */
void enter_reference(struct manager *manager, struct referral referral);

/* These two come before and after the work of each collection. */
void prepare_references(struct collector *collector, bool is_full);
void process_references(struct collector *collector);

/* For a collector that is out of room. Returns true if a full collection would now free what only
 * soft references hold. They are kept while the heap may still grow. */
bool give_up_soft_referents(struct collector *collector);

/* Returns one more referent that this collection keeps although it is not strongly reachable, and
 * then 0. `cursor` starts at 0. */
address next_soft_referent(struct collector *collector, size_t *cursor);

void references_free(struct references *references);

#endif

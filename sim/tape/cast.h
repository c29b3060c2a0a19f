/* The objects that have slots, as the tape's writer goes through a trace: their births, their
 * deaths under each oracle, and the program's holds on them. */
#ifndef SIM_TAPE_CAST_H
#define SIM_TAPE_CAST_H

#include "sim/tape/blanks.h"
#include "sim/tape/block_builder.h"
#include "sim/tape/calendar.h"
#include "sim/tape/shape_table.h"
#include "sim/tape/slots.h"
#include "support/birth_table.h"

struct member {
    uint32_t slot : 30; /* 0 once no oracle keeps it */
    uint32_t has_blanks : 1;
    uint32_t lacks_windows : 1; /* so no probe can name its words */
    uint32_t shape;
    struct field_tree fields; /* each holds its target, or 0 */
    uint64_t used_at;         /* the bytes allocated by its last use */
    uint32_t deaths[ORACLE_COUNT];
};

struct cast {
    struct birth_table members; /* the first stands for null */
    struct field_pool pool;
    struct placement_meter meter; /* it has the clock */
    struct history *history;
    struct shape_table *shapes;
    struct block_builder *block;
    struct slots slots;
    struct blanks blanks;
    ARRAY(uint32_t) freed; /* by the program since the last allocation, in its order */
    uint32_t reallocated;  /* the old object, if the last allocation was a realloc */
    uint32_t departed;     /* members that have given up their slots */
    struct calendar calendars[ORACLE_PROGRAM];
    struct number_map pins; /* by slot: how many there are; see cast_pin */
    struct calendar unpinnings;
};

/* Its measures go to the block's summary. */
struct cast *cast_start(struct history *history, struct shape_table *shapes,
                        struct block_builder *block);

/* For an object that has a slot. The result lasts until the next birth. */
static inline struct member *member_of(const struct cast *cast, uint32_t object)
{
    return (struct member *)cast->members.items.items + birth_table_index(&cast->members, object);
}

/* For any object. Returns null if it has no slot any more. */
static inline struct member *find_member(const struct cast *cast, uint32_t object)
{
    return birth_table_has(&cast->members, object) && member_of(cast, object)->slot
               ? member_of(cast, object)
               : NULL;
}

static inline const struct shape *shape_of(const struct cast *cast, const struct member *member)
{
    return &cast->shapes->shapes.items[member->shape];
}

/* Adds to the block what must come before an allocation's step, and returns the new object. `old`
 * is 0 unless it is a realloc. */
struct member *cast_add(struct cast *cast, uint32_t old);

/* Has the object keep its slot until that clock, even if it is dead by then. */
void cast_pin(struct cast *cast, uint32_t object, uint32_t until);

/* The program frees the object. */
void cast_note_free(struct cast *cast, uint32_t object);

/* Adds the holds and deaths of the last clock, completes the summary, and frees the cast. */
void cast_finish(struct cast *cast);

#endif

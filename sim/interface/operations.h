/* The units of a manager's work. Managers count them; calibration says what each costs. */
#ifndef SIM_INTERFACE_OPERATIONS_H
#define SIM_INTERFACE_OPERATIONS_H

#include <stdint.h>

/* Those of the code that managers share. */
#define SHARED_OPERATIONS(X)                                                                       \
    X(MEASURED) /* one instruction of a real library or VM, so it has no price */                  \
    X(ZERO)     /* an object is zeroed */                                                          \
    X(ZERO_WORD)                                                                                   \
    X(COPY_WORD)                                                                                   \
    X(PAGE_CALL)   /* a run of pages is acquired or released */                                    \
    X(PAGE_SEARCH) /* a free run is tried */                                                       \
    X(CELL_FREE)                                                                                   \
    X(CELL_FREE_ELSEWHERE) /* extra, if its block is not the current one */                        \
    X(CELL_ALLOCATE)       /* a collector's allocation from a size class */                        \
    X(CELL_REFILL)         /* a size class moves to another block */                               \
    X(CELL_SWEEP)          /* a cell's mark is looked at */                                        \
    X(CELL_THREAD)         /* a cell of a new block goes on the free list */                       \
    X(BLOCK)               /* a block is acquired or released */                                   \
    X(BLOCK_SURVEY)        /* a block's marks are counted */                                       \
    X(MARK_WORD)           /* each word of them */                                                 \
    X(BUMP_ALLOCATE)                                                                               \
    X(LARGE_SWEEP)                                                                                 \
    X(BARRIER)  /* the test at each pointer write */                                               \
    X(REMEMBER) /* a field is remembered, and later visited */                                     \
    X(COLLECTION)                                                                                  \
    X(ROOT)                                                                                        \
    X(SCAN_OBJECT)                                                                                 \
    X(SCAN_RUN) /* of adjacent pointer fields */                                                   \
    X(SCAN_FIELD)                                                                                  \
    X(MARK_TEST)                                                                                   \
    X(MARK)                                                                                        \
    X(FORWARD_TEST)                                                                                \
    X(EVACUATE)                                                                                    \
    X(EVACUATE_TO_CELL) /* extra, if it goes to a size class */                                    \
    X(LINE_ALLOCATE)                                                                               \
    X(LINE_MISS) /* an object does not fit the current hole */                                     \
    X(HOLE)                                                                                        \
    X(LINE_SEARCH) /* a line is passed in looking for a hole, or its end */                        \
    X(LINE_COUNT)                                                                                  \
    X(LINE_MARK_TEST)                                                                              \
    X(LINE_MARK)                                                                                   \
    X(LINE_BLOCK_CLEAR)                                                                            \
    X(LINE_BLOCK_SURVEY)                                                                           \
    X(HEADER_BARRIER) /* the test of the header at each pointer write */                           \
    X(LOG)            /* an object is logged */                                                    \
    X(WATCH)          /* and watched again */                                                      \
    X(WATCH_SURVIVOR)                                                                              \
    X(COUNT_BIRTH)   /* a new object is given a count, unless it is born dead */                   \
    X(COUNT_BARRIER) /* a pointer write is counted at once */                                      \
    X(COUNT_POLL)    /* an allocation looks for changes of roots */                                \
    X(COUNT_ROOT)    /* a root is counted at once */                                               \
    X(ENQUEUE)       /* a decrement is buffered, and later applied */                              \
    X(INCREMENT)                                                                                   \
    X(FIRST_INCREMENT) /* extra, if the object is not counted yet */                               \
    X(RECOUNT)         /* an increment in a backup trace */                                        \
    X(DECREMENT)                                                                                   \
    X(DOOM) /* a count has reached zero */                                                         \
    X(RECLAIM)                                                                                     \
    X(OVERFLOW) /* a look in the table of large counts */                                          \
    X(TRIAL_CANDIDATE)                                                                             \
    X(TRIAL_PURGE)                                                                                 \
    X(TRIAL_OBJECT)                                                                                \
    X(TRIAL_EDGE)                                                                                  \
    X(SCAN_PART) /* the fields in a part of an object are looked for */                            \
    X(SLIDE_MARK_TEST)                                                                             \
    X(SLIDE_LIVE)   /* a live object is given its place, and passed again */                       \
    X(SLIDE_DEAD)   /* a dead one is passed */                                                     \
    X(SLIDE_ADJUST) /* a pointer is set to where its target will be */                             \
    X(SLIDE_MOVE)                                                                                  \
    X(BLOCK_RANK) /* a block's occupancy is read */                                                \
    X(CARD_MARK)                                                                                   \
    X(CARD_WORD)  /* eight cards are looked at */                                                  \
    X(CARD_SCAN)  /* a dirty one */                                                                \
    X(CARD_START) /* the table of where objects start gets an entry */                             \
    X(PACE)       /* an allocation counts down to the next increment */                            \
    X(PACE_STEP)  /* a bounded piece of an increment */                                            \
    X(SNAPSHOT_ROOT)                                                                               \
    X(SNAPSHOT_BARRIER) /* an overwritten pointer is shaded */                                     \
    X(FIXED_ALLOCATE)                                                                              \
    X(FIXED_TAKE)  /* each block of it */                                                          \
    X(FIXED_RUN)   /* a run of free blocks is listed, and later taken */                           \
    X(FIXED_LINK)  /* an access follows a link of a chain */                                       \
    X(FIXED_INDEX) /* an access to an array */                                                     \
    X(FIXED_TREE)  /* extra, if it is a tree */                                                    \
    X(FIXED_LEVEL) /* and each level of that */

#define OPERATION_NUMBER(name) OPERATION_##name,
#define OPERATION_NAME(name) #name,

enum { SHARED_OPERATIONS(OPERATION_NUMBER) FIRST_OWN_OPERATION };
enum { MOST_OWN_OPERATIONS = 20, OPERATION_COUNT = FIRST_OWN_OPERATION + MOST_OWN_OPERATIONS };

/* Numbers a manager's own operations, from a list like the one above, so that it can count them.
 * It defines `own_operations`, for the `operations` of the manager's class. */
#define DEFINE_OPERATIONS(LIST)                                                                    \
    enum { BEFORE_OWN_OPERATIONS = FIRST_OWN_OPERATION - 1, LIST(OPERATION_NUMBER) OWN_END };      \
    static_assert((int)OWN_END <= OPERATION_COUNT, "raise MOST_OWN_OPERATIONS");                   \
    static const char *const own_operations[MOST_OWN_OPERATIONS] = {LIST(OPERATION_NAME)};

struct manager_class;

/* Returns null if the class has no operation with that number. */
const char *operation_name(const struct manager_class *class, unsigned operation);

#endif

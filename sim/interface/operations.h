/* The units of a manager's work. Managers count them; calibration says what each costs. */
#ifndef SIM_INTERFACE_OPERATIONS_H
#define SIM_INTERFACE_OPERATIONS_H

#include <stdint.h>

#define OPERATIONS(X)                                                                              \
    X(MEASURED) /* one instruction of a real library, which needs no calibration */                \
    X(ZERO)     /* an object is zeroed */                                                          \
    X(ZERO_WORD)                                                                                   \
    X(COPY_WORD)                                                                                   \
    X(PAGE_CALL)   /* a run of pages is acquired or released */                                    \
    X(PAGE_SEARCH) /* a free run is tried */                                                       \
    X(LEA_QUICK_MALLOC)                                                                            \
    X(LEA_MALLOC) /* any other */                                                                  \
    X(LEA_QUICK_FREE)                                                                              \
    X(LEA_FREE)        /* a chunk is merged with its neighbours */                                 \
    X(LEA_EMPTY_QUICK) /* the quick lists are emptied */                                           \
    X(LEA_MERGE_QUICK) /* each chunk on them */                                                    \
    X(LEA_UNLINK)                                                                                  \
    X(LEA_SORT)   /* an unsorted chunk goes into its bin */                                        \
    X(LEA_SEARCH) /* a look through the later bins */                                              \
    X(LEA_TRY_BIN)                                                                                 \
    X(LEA_FIT)  /* a chunk is taken from a bin */                                                  \
    X(LEA_STEP) /* past a chunk of a sorted bin */                                                 \
    X(LEA_TOP)  /* a chunk comes off the top */                                                    \
    X(LEA_SPLIT)                                                                                   \
    X(LEA_RESIZE)                                                                                  \
    X(LEA_TRIM)    /* a chunk in use is cut to size */                                             \
    X(CELL_MALLOC) /* explicit allocation from a size class */                                     \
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
    X(BLOCK_RANK)       /* a block's occupancy is read */                                          \
    X(BLOCK_EMPTY_TEST) /* a trace asks whether an object's block is being emptied */              \
    X(SERIAL_ALLOCATE)                                                                             \
    X(SERIAL_COPY) /* extra, for ages and promotion */                                             \
    X(CARD_MARK)                                                                                   \
    X(CARD_WORD)  /* eight cards are looked at */                                                  \
    X(CARD_SCAN)  /* a dirty one */                                                                \
    X(CARD_START) /* the table of where objects start gets an entry */                             \
    X(PACE)       /* an allocation counts down to the next increment */                            \
    X(PACE_STEP)  /* a bounded piece of an increment */                                            \
    X(SNAPSHOT_ROOT)                                                                               \
    X(SNAPSHOT_BARRIER) /* an overwritten pointer is shaded */                                     \
    X(METRONOME_SHADE)                                                                             \
    X(METRONOME_PIECE) /* an arraylet is allocated, or traced */                                   \
    X(METRONOME_SWEEP) /* a cell of a block that is being emptied */                               \
    X(READ_BARRIER_EAGER)                                                                          \
    X(READ_BARRIER_LAZY)                                                                           \
    X(ARRAYLET_ACCESS)                                                                             \
    X(FIXED_ALLOCATE)                                                                              \
    X(FIXED_TAKE) /* each block of it */                                                           \
    X(FIXED_RUN)  /* a run of free blocks is listed, and later taken */                            \
    X(FIXED_SHADE)                                                                                 \
    X(FIXED_SCAN)                                                                                  \
    X(FIXED_SWEEP)                                                                                 \
    X(FIXED_LINK)  /* an access follows a link of a chain */                                       \
    X(FIXED_INDEX) /* an access to an array */                                                     \
    X(FIXED_TREE)  /* extra, if it is a tree */                                                    \
    X(FIXED_LEVEL) /* and each level of that */

enum operation {
#define X(name) OPERATION_##name,
    OPERATIONS(X)
#undef X
        OPERATION_COUNT
};

extern const char *const operation_names[OPERATION_COUNT];

/* The instructions that so many of each operation take. It fails if one has no calibrated cost. */
double instructions_for(const uint64_t counts[OPERATION_COUNT]);

#endif

/* The sizes of the Parallel collector's spaces, and the policy that adapts them to the share of the
 * time that collections take. It knows only numbers, and no object. */
#ifndef COLLECTORS_HOTSPOT_ADAPTIVE_SIZING_H
#define COLLECTORS_HOTSPOT_ADAPTIVE_SIZING_H

#include "collectors/hotspot/average.h"

enum { GENERATION_ALIGNMENT = 512 << 10, LEAST_YOUNG_BYTES = 3 * GENERATION_ALIGNMENT };

/* Each is a flag of HotSpot's. */
struct adaptive_flags {
    uint64_t young_bytes;    /* -Xmn; 0 to follow the new ratio */
    uint64_t new_ratio;      /* NewRatio */
    uint64_t survivor_ratio; /* SurvivorRatio; 0 if it is not given */
    uint64_t oldest_age;     /* MaxTenuringThreshold */
    uint64_t time_ratio;     /* GCTimeRatio */
    bool adapts;             /* UseAdaptiveSizePolicy */
};

struct generation_size {
    uint64_t least, committed, most;
};

/* Offsets in the young generation, which starts with eden. */
struct extent {
    uint64_t start, end;
};

/* Of one kind of collection. */
struct collection_cost {
    struct average share, interval; /* a pause over the time since the last, and that time */
    double last_end;
    uint64_t supplement_percent; /* of growth, which fades as collections go by */
};

struct adaptive_sizing {
    struct adaptive_flags flags;
    struct generation_size young, old;
    uint64_t eden_bytes;
    struct extent from, to;
    uint64_t tenuring_age;

    uint64_t wanted_eden, wanted_survivor, wanted_old_room;
    struct collection_cost minor, major;
    struct average survived, promoted, eden_left, old_left;
    uint64_t earlier_collections; /* young ones, that a warm VM is taken to have made */
    unsigned futile_collections;  /* full ones in a row, that took all the time and freed nothing */
};

/* The bytes in use in each space. */
struct occupancy_of_spaces {
    uint64_t old, eden, from, to;
};

struct pause_times {
    double start, end;
};

/* Divides the heap afresh. Returns false if it is too small to divide. */
bool lay_out_generations(struct adaptive_sizing *sizing, uint64_t initial, uint64_t greatest);

/* For generations that have just been laid out: gives the survivor spaces the most that adapting
 * ever would. */
void widen_survivors(struct adaptive_sizing *sizing);

/* Has the policy act as it does once it is past its first collections. */
void skip_first_collections(struct adaptive_sizing *sizing);

/* Commits enough of the old generation for the bytes in use there. */
void cover_old(struct adaptive_sizing *sizing, uint64_t used);

void swap_survivor_extents(struct adaptive_sizing *sizing);

/* Comes after every young collection, and then the next if it succeeded. */
void time_young_collection(struct adaptive_sizing *sizing, struct pause_times pause);
void adapt_after_young(struct adaptive_sizing *sizing, struct occupancy_of_spaces used,
                       uint64_t promoted, bool has_overflowed, double now);

void adapt_after_full(struct adaptive_sizing *sizing, struct occupancy_of_spaces used,
                      struct pause_times pause);

static inline uint64_t bytes_of(struct extent extent)
{
    return extent.end - extent.start;
}

#endif

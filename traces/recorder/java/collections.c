#include "traces/recorder/java/collections.h"

#include "traces/recorder/java/objects.h"
#include "traces/recorder/java/references.h"

/* An object's `progress`. In OpenJDK 17 and 21 one collection may be a young one and then a full
 * one, in which what was copied may still die. */
enum { UNSEEN, COPIED, REACHED, PLACED };

/* From OpenJDK 24 on, a full collection writes distances, and a failed copy sets a flag. */
enum { FIRST_VERSION_WITH_DISTANCES = 24, LOCK_BITS = 2, STAYS = 4 };

struct collections collections;

static bool is_full;
static Addr first_survivor_space;
static uint64_t first_progress;

static Addr survivor_space(void)
{
    return FIELD(Addr, vm.spaces.variables[FROM_SPACE], 0);
}

void start_collection(uint64_t progress)
{
    weigh_new_references();
    collections.is_under_way = true;
    is_full = false;
    first_progress = progress;
}

static Addr place_in(uint64_t word)
{
    return vm.version < FIRST_VERSION_WITH_DISTANCES
               ? word - MARKED
               : vm.heap.start + (word >> LOCK_BITS) * sizeof(Addr);
}

void follow_collector(Addr address, uint64_t word)
{
    struct object *object = &objects[*owner_of(address)];
    if (object->start != address || object->progress == PLACED)
        return;
    bool is_marked = (word & LOCK_MASK) == MARKED;
    if (object->progress == REACHED) {
        object->progress = PLACED;
        if (is_marked)
            move_object(object, place_in(word));
    } else if (word == MARKED) {
        object->progress = REACHED;
        is_full = true;
    } else if (!is_full && is_marked) {
        object->progress = COPIED;
        move_object(object, word - MARKED);
    } else if (!is_full && vm.version >= FIRST_VERSION_WITH_DISTANCES && word & STAYS) {
        object->progress = COPIED;
    }
}

/* The young spaces lie below the old one. */
static void settle(struct object *object, bool survives)
{
    static Addr old_space;
    if (!old_space)
        old_space = read_vm_space(&vm.spaces, OLD_SPACE).bottom;
    if (!survives && (is_full || object->start < old_space)) {
        remove_object(object);
        return;
    }
    object->progress = UNSEEN;
    if (object->start < old_space)
        keep_young_object(object);
}

static void settle_young(struct object *object)
{
    settle(object, object->progress == COPIED);
}

static void settle_any(struct object *object)
{
    settle(object, object->progress == PLACED);
}

static void ignore(struct object *object)
{
    (void)object;
}

/* The VM may have found a young collection too risky. One that ran has swapped the survivor spaces.
 */
void finish_collection(uint64_t progress)
{
    if (collections.is_under_way && is_full) {
        visit_young_objects(ignore);
        visit_objects(settle_any);
        collections.full++;
    } else if (collections.is_under_way && survivor_space() != first_survivor_space) {
        visit_young_objects(settle_young);
        collections.young++;
    }
    if (collections.is_under_way) {
        collections.instructions += (uint32_t)(progress - first_progress);
        see_cleared_references();
    }
    first_survivor_space = survivor_space();
    collections.is_under_way = false;
}

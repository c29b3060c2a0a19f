#include "traces/recorder/java/references.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/java/collections.h"
#include "traces/recorder/mutator.h"

#include <pub_tool_wordfm.h>
#include <pub_tool_xarray.h>

enum {
    /* What a fast program allocates while another thread waits one 4 ms tick for a processor. */
    BACKLOG_SPAN_BYTES = 6 << 20,
    MOST_SPANS = 1 << 26,
    LEAST_SURVEY_GAP_BYTES = 1 << 20,
    SURVEYS_PER_DOUBLING = 16
};

struct young_reference {
    struct object *record;
    uint32_t number; /* the record may be another object's by now */
    uint32_t span;
    SizeT burden;
};

/* The burden of the references that were made in one span of allocation, and later cleared. */
struct backlog {
    SizeT cleared, finalized;
};

static XArray *young_references;
static Word weighed_references;
static SizeT new_burden;
static uint32_t collected_clock;
static struct backlog *backlogs, worst_backlog;

static WordFM *dormant_weights; /* from a referent's number to the bytes that it alone holds */
static ULong next_survey;
static SizeT strong_bytes, revived_bytes; /* at and since the last survey */
static SizeT most_strong_bytes, most_needed_bytes;

void set_referent(struct object *reference, const struct object *referent)
{
    enum strength strength = reference->shape->strength;
    EMIT(EVENT_REFER, .object = reference->number, .offset = REFERENT_OFFSET,
         .target = referent->number, .interior = strength);
    if (!young_references) {
        young_references =
            VG_(newXA)(VG_(malloc), "references", VG_(free), sizeof(struct young_reference));
        backlogs = reserve_table(MOST_SPANS * sizeof *backlogs);
    }
    struct young_reference young = {reference, reference->number,
                                    allocated_bytes / BACKLOG_SPAN_BYTES % MOST_SPANS};
    if (referent->number && strength != SOFT && reference->number > collected_clock)
        VG_(addToXA)(young_references, &young);
}

static bool count_as_burden(struct object *object)
{
    if (object->is_burden || object->number <= collected_clock)
        return false;
    object->is_burden = true;
    return true;
}

SizeT weigh_new_references(void)
{
    while (young_references && weighed_references < VG_(sizeXA)(young_references)) {
        struct young_reference *young = VG_(indexXA)(young_references, weighed_references++);
        young->burden = search_from(young->record, count_as_burden);
        if (young->record->shape->strength == FINAL)
            young->burden +=
                search_from(target_at(young->record, REFERENT_OFFSET), count_as_burden);
        new_burden += young->burden;
    }
    return new_burden;
}

/* The VM keeps a final reference's referent, and sets `next` instead. */
static bool add_to_backlog(const struct young_reference *young)
{
    struct backlog *backlog = &backlogs[young->span];
    Addr start = young->record->start;
    bool is_final = young->record->shape->strength == FINAL;
    if (is_final ? !FIELD(uint32_t, start, NEXT_REFERENCE_OFFSET)
                 : FIELD(uint32_t, start, REFERENT_OFFSET))
        return false;
    *(is_final ? &backlog->finalized : &backlog->cleared) += young->burden;
    worst_backlog.cleared = LARGER(worst_backlog.cleared, backlog->cleared);
    worst_backlog.finalized = LARGER(worst_backlog.finalized, backlog->finalized);
    return true;
}

void see_cleared_references(void)
{
    Addr old_space = read_vm_space(&vm.spaces, OLD_SPACE).bottom;
    Word kept = 0;
    for (Word index = 0; index < weighed_references; index++) {
        const struct young_reference *young = VG_(indexXA)(young_references, index);
        if (young->record->number == young->number && !add_to_backlog(young) &&
            young->record->start < old_space)
            VG_(replaceIndexXA)(young_references, kept++, young);
    }
    if (young_references)
        VG_(dropTailXA)(young_references, weighed_references - kept);
    weighed_references = kept;
    new_burden = 0;
    collected_clock = emitter.clock;
}

static void mark_strongly(Addr address)
{
    if (object_at(address)->start == address)
        strong_bytes += search_from(object_at(address), mark);
}

static void mark_from_threads(void)
{
    UInt count;
    for (const Addr *thread = java_threads(&count); count--; thread++)
        mark_strongly(follow(follow(*thread, vm.thread_object), 0));
    ThreadId thread;
    Addr lowest, highest;
    for (VG_(thread_stack_reset_iter)(&thread); VG_(thread_stack_next)(&thread, &lowest, &highest);)
        for (Addr slot = lowest & -sizeof(Addr); in_range(stack_of(thread), slot);
             slot += sizeof(Addr))
            mark_strongly(FIELD(Addr, slot, 0));
}

static void weigh_referent(struct object *object)
{
    if (object->shape->strength != SOFT && object->shape->strength != WEAK)
        return;
    struct object *referent = target_at(object, REFERENT_OFFSET);
    SizeT bytes = search_from(referent, mark);
    if (!bytes)
        return;
    referent->is_dormant = true;
    VG_(addToFM)(dormant_weights, referent->number, bytes);
}

/* A survey takes time for each object in the heap, so the gaps grow with the heap and the run. */
void survey_dormant_objects(void)
{
    if (allocated_bytes < next_survey || collections.is_under_way)
        return;
    if (dormant_weights)
        VG_(deleteFM)(dormant_weights, NULL, NULL);
    dormant_weights = VG_(newFM)(VG_(malloc), "dormant", VG_(free), NULL);
    strong_bytes = revived_bytes = 0;
    visit_class_roots(mark_strongly);
    mark_from_threads();
    visit_objects(weigh_referent);
    clear_marks();
    most_strong_bytes = LARGER(most_strong_bytes, strong_bytes);
    next_survey = allocated_bytes + LARGER(LARGER(strong_bytes / 2, LEAST_SURVEY_GAP_BYTES),
                                           allocated_bytes / SURVEYS_PER_DOUBLING);
}

void revive(struct object *object)
{
    UWord bytes = 0;
    object->is_dormant = false;
    VG_(lookupFM)(dormant_weights, NULL, &bytes, object->number);
    revived_bytes += bytes;
    most_needed_bytes = LARGER(most_needed_bytes, strong_bytes + revived_bytes);
}

void emit_reference_notes(void)
{
    emit_note("revived_bytes", LARGER(most_needed_bytes, most_strong_bytes) - most_strong_bytes);
    emit_note("backlog_bytes", worst_backlog.cleared);
    emit_note("finalizer_backlog_bytes", worst_backlog.finalized);
}

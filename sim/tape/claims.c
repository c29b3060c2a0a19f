#include "sim/tape/claims.h"

#include "sim/tape/xmx.h"
#include "traces/source.h"

#define FAR_MAPPINGS "The program maps memory above 128 GB, which the recorder does not follow."

/* Null if the note is absent or 0. The caller frees it. */
static char *raised_note(const struct tape *tape, const char *key)
{
    char *value = find_note(tape->notes, key);
    if (g_strcmp0(value, "0") == 0)
        g_clear_pointer(&value, g_free);
    return value;
}

static bool has_note(const struct tape *tape, const char *key)
{
    g_autofree char *value = raised_note(tape, key);
    return value;
}

/* The recorder of version 1 saw nothing outside the heap, and no frames at the end. */
static bool is_early_recording(const struct tape *tape)
{
    return source_of(tape->notes) == SOURCE_NATIVE && !tape->summary->totals.events[EVENT_TOUCH];
}

static const char *why_no_resident_bytes(const struct tape *tape)
{
    if (source_of(tape->notes) == SOURCE_JAVA)
        return "A Java trace holds the heap alone, without the VM's own memory.";
    if (is_early_recording(tape))
        return "This trace holds the heap alone; record the program again for the rest.";
    if (has_note(tape, "locks_memory"))
        return "The program calls mlockall, which makes pages resident that it never touches.";
    return has_note(tape, "far_mappings") ? FAR_MAPPINGS : NULL;
}

static const char *why_no_leaked_bytes(const struct tape *tape)
{
    if (has_note(tape, "partial"))
        return "The trace ends early, so it does not show what is freed or still held at the end.";
    if (lack_that_voids(tape->notes, oracle_names[ORACLE_REACH]) ||
        notes_lack(tape->notes, "roots"))
        return "The trace does not show which blocks the program can still reach.";
    if (is_early_recording(tape))
        return "This trace lacks what the live frames held at the end; record the program again.";
    return has_note(tape, "far_mappings") ? FAR_MAPPINGS : NULL;
}

const char *why_withheld(const struct tape *tape, enum figure figure)
{
    if (figure == FIGURE_RESIDENT)
        return why_no_resident_bytes(tape);
    if (figure == FIGURE_XMX)
        return source_of(tape->notes) == SOURCE_JAVA ? why_no_xmx(tape) : NULL;
    return tape_has_frees(tape) ? why_no_leaked_bytes(tape) : NULL;
}

char **list_cautions(const struct tape *tape)
{
    /* Each sentence goes around the value of its note, if it has two parts. */
    static const struct {
        const char *note, *before, *after;
    } cautions[] = {
        {"processes", "This is one of ",
         " processes that allocated; the others' memory and time are in no figure."},
        {"unrecorded", "The command also ran ", ", which could not be recorded."},
        {"window", "The trace is a window of a longer run. Fragmentation and peaks from outside it "
                   "are in no figure."},
        {"stopped",
         "The program was stopped by a signal, so the figures cover its run until then."},
        {"malloc_settings", "The program ran with ",
         " set; a replay uses a library's defaults, unless its options say otherwise."},
        {"unreplayed_calls", "The program questions or tunes its malloc through that library's own "
                             "functions, such as mallctl. A replay leaves those calls out."},
        {"explicit_collections", "The program calls System.gc, or the JDK does for it. A replay "
                                 "leaves those collections out."},
        {"memory_errors", "The trace leaves out faulty operations of the program's (",
         "), such as uses after free."},
    };
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    for (size_t index = 0; index < G_N_ELEMENTS(cautions); index++) {
        g_autofree char *value = raised_note(tape, cautions[index].note);
        g_autofree char *sentence =
            g_strconcat(cautions[index].before, cautions[index].after ? value : NULL,
                        cautions[index].after, NULL);
        if (value)
            g_strv_builder_add(sentences, sentence);
    }
    if (source_of(tape->notes) == SOURCE_JAVA)
        g_strv_builder_add(sentences,
                           "Against a real VM, simulated time in collections is off by over a "
                           "third on average, and mostly too low; 'heapsim confirm' measures it.");
    if (source_of(tape->notes) == SOURCE_OTHER && !tape->summary->totals.events[EVENT_TOUCH] &&
        notes_lack(tape->notes, "accesses"))
        g_strv_builder_add(sentences,
                           "The trace holds the heap alone, so resident memory leaves out "
                           "the program's code, stacks and mappings.");
    return g_strv_builder_end(sentences);
}

/* A collection goes to and fro between the VM's own data and objects. Its work is the VM's from an
 * access outside the heap to a line that was not used just before, until the next access to the
 * heap. That work runs on the reference core, whose caches start empty, as the program leaves them.
 */
#include "traces/recorder/java/pauses.h"

#include "traces/recorder/core/pipeline.h"
#include "traces/recorder/emit.h"
#include "traces/recorder/java/collections.h"
#include "traces/recorder/runtime.h"

enum { HOT_LINES = 4096 };

static struct collections before;
static struct core_sample young, full;
static Addr hot_lines[HOT_LINES];
static bool is_vms_work;

/* Returns whether any of the path is the VM's work. */
static bool follow_path(const struct path *path, const uint64_t *words)
{
    bool has_any = is_vms_work;
    for (const struct operation *operation = path->first; operation <= path->last; operation++) {
        if (operation->kind != OPERATION_LOAD && operation->kind != OPERATION_STORE)
            continue;
        Addr line = words[operation->flow_offset] / REFERENCE_LINE_BYTES;
        if (in_heap(words[operation->flow_offset])) {
            is_vms_work = false;
        } else if (hot_lines[line % HOT_LINES] != line) {
            hot_lines[line % HOT_LINES] = line;
            has_any = is_vms_work = true;
        }
    }
    return has_any;
}

void time_pauses(void)
{
    if (!before.is_under_way && collections.is_under_way) {
        reset_pipeline();
        VG_(memset)(hot_lines, 0, sizeof hot_lines);
    }
    bool has_ended = before.is_under_way && !collections.is_under_way;
    for (const uint64_t *words = flow.words;
         (has_ended || collections.is_under_way) && words < flow.next;) {
        const struct path *path = &flow.paths[(uint32_t)*words];
        if (follow_path(path, words))
            run_pipeline(words, words + path->words);
        words += path->words;
    }
    if (has_ended && collections.full > before.full)
        full = drain_pipeline();
    else if (has_ended && collections.young > before.young)
        young = drain_pipeline();
    before = collections;
}

static void emit_sample_note(const HChar *key, const struct core_sample *sample)
{
    HChar note[32 * (SAMPLE_FIELDS + 1)];
    UInt length = VG_(sprintf)(note, "%s", key);
    for (UInt index = 0; index < SAMPLE_FIELDS; index++)
        length += VG_(sprintf)(note + length, " %lu", ((const uint64_t *)sample)[index]);
    if (sample->instructions)
        emit_text_note(note);
}

void emit_pause_notes(void)
{
    emit_sample_note("vm_young_pause", &young);
    emit_sample_note("vm_full_pause", &full);
}

#include "sim/survey/savings.h"

#include "support/fail.h"

#include <glib.h>
#include <unistd.h>

enum { SPILLED_ENTRIES = 1 << 16 };

void log_held(struct idle_log *log, uint32_t clock, uint64_t bytes)
{
    array_push(log->recent, (struct idle_entry){bytes, clock});
    log->peak = MAX(log->peak, bytes);
}

void spill_idle_log(struct idle_log *log)
{
    if (log->recent.count < SPILLED_ENTRIES)
        return;
    if (!log->positions.count) {
        log->file = output_open_scratch();
        log->frames = (struct frame_writer){.output = &log->file, .codec = CODEC_FAST};
    }
    array_push(log->positions, log->frames.position);
    frame_write(&log->frames, log->recent.items, array_bytes(log->recent));
    log->recent.count = 0;
}

/* Replaces the recent entries with those before them. Returns false if there are none. */
static bool read_back(struct idle_log *log)
{
    if (!log->positions.count)
        return false;
    output_flush(&log->file);
    uint64_t start = log->positions.items[--log->positions.count];
    size_t bytes = log->frames.position - start;
    log->frames.position = start;
    g_autofree struct frame_header *header = g_malloc(bytes);
    bool is_read = pread(fileno(log->file.stream), header, bytes, (off_t)start) == (ssize_t)bytes;
    if (!is_read || !frame_unpack(CODEC_FAST, header, start, header + 1, log->recent.items))
        fail("cannot read %s back", log->file.path);
    log->recent.count = header->bytes / sizeof *log->recent.items;
    return true;
}

/* The tracks that are asked for go by their place in the request. */
struct rewind {
    size_t count;
    uint32_t *places; /* by track, plus 1 */
    int64_t *idle_bytes, *peaks;
    int64_t lowest_peak;
    ARRAY(struct idle_entry) idle; /* a heap, with the latest need first */
};

static void push_idle(struct rewind *rewind, struct idle_entry entry)
{
    array_push(rewind->idle, entry);
    struct idle_entry *heap = rewind->idle.items;
    size_t at = rewind->idle.count - 1;
    for (; at && heap[(at - 1) / 2].clock < entry.clock; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static struct idle_entry pop_idle(struct rewind *rewind)
{
    struct idle_entry *heap = rewind->idle.items;
    size_t count = --rewind->idle.count;
    struct idle_entry top = heap[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].clock > heap[child].clock;
        if (heap[child].clock <= heap[count].clock)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return top;
}

static void pass_held(struct rewind *rewind, struct idle_entry held)
{
    while (rewind->idle.count && rewind->idle.items[0].clock >= held.clock) {
        struct idle_entry needed = pop_idle(rewind);
        rewind->idle_bytes[needed.track] -= (int64_t)needed.bytes;
    }
    if ((int64_t)held.bytes <= rewind->lowest_peak)
        return;
    rewind->lowest_peak = INT64_MAX;
    for (size_t place = 0; place < rewind->count; place++) {
        int64_t mended = (int64_t)held.bytes - rewind->idle_bytes[place];
        rewind->peaks[place] = MAX(rewind->peaks[place], mended);
        rewind->lowest_peak = MIN(rewind->lowest_peak, rewind->peaks[place]);
    }
}

static void pass_entry(struct rewind *rewind, struct idle_entry entry)
{
    if (!entry.track) {
        pass_held(rewind, entry);
    } else if (rewind->places[entry.track]) {
        entry.track = rewind->places[entry.track] - 1;
        rewind->idle_bytes[entry.track] += entry.lasts_out ? 0 : (int64_t)entry.bytes;
        push_idle(rewind, entry);
    }
}

void find_savings(struct idle_log *log, struct saving *savings, size_t count, size_t track_count)
{
    struct rewind rewind = {count, g_new0(uint32_t, track_count), g_new(int64_t, count),
                            g_new0(int64_t, count)};
    for (size_t place = 0; place < count; place++) {
        rewind.places[savings[place].track] = place + 1;
        rewind.idle_bytes[place] = (int64_t)savings[place].lasting_bytes;
    }
    do {
        while (log->recent.count)
            pass_entry(&rewind, log->recent.items[--log->recent.count]);
    } while (count && read_back(log));
    for (size_t place = 0; place < count; place++)
        savings[place].bytes = log->peak - rewind.peaks[place];

    g_free(rewind.places);
    g_free(rewind.idle_bytes);
    g_free(rewind.peaks);
    array_free(rewind.idle);
    if (log->file.stream)
        output_discard(&log->file);
    frame_writer_free(&log->frames);
    array_free(log->positions);
    array_free(log->recent);
}

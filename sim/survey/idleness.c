#include "sim/survey/idleness.h"

#include "sim/survey/needs.h"
#include "sim/survey/touched.h"
#include "traces/source.h"

struct life {
    struct uses uses;
    struct touched touched;
    uint32_t site;
    bool is_held, is_reachable, is_measured, was_written, was_read;
    bool is_replaced; /* by a realloc, which is no part of a teardown */
};

/* What changes if the stretch in which an object was freed proves to be a teardown. */
struct doubt {
    size_t entry; /* among the log's recent ones */
    uint32_t site, need_clock;
    double drag;
};

struct survey {
    struct life_watcher watcher;
    const struct tape *tape;
    const struct site_table *table;
    struct idle_log *log;
    struct site *sites;
    struct life *lives; /* by slot */
    enum oracle actual;
    bool writes_at_birth;
    struct instant beginning;

    uint64_t resident_bytes;
    bool has_risen; /* since they were last logged */

    uint64_t turn;
    uint32_t last_visited;
    struct stretch stretch;
    struct doubt doubts[SHORTEST_TEARDOWN];
    size_t doubt_count;
};

static void log_rise(struct survey *survey)
{
    uint32_t clock = survey->watcher.now.clock;
    if (survey->has_risen && clock > survey->beginning.clock)
        log_held(survey->log, clock, survey->resident_bytes);
    survey->has_risen = false;
}

static void change_resident(struct survey *survey, const struct life *life, int64_t bytes)
{
    struct site *site = &survey->sites[life->site];
    if (bytes < 0)
        log_rise(survey);
    survey->has_risen |= bytes > 0;
    survey->resident_bytes += bytes;
    site->resident_bytes += bytes;
    if (survey->watcher.has_begun)
        site->most_bytes = MAX(site->most_bytes, site->resident_bytes);
}

/* Idleness counts from `begin`. */
static struct instant measured(const struct survey *survey, struct instant instant)
{
    return instant.clock > survey->beginning.clock ? instant : survey->beginning;
}

static void count_contents(struct survey *survey, struct life *life)
{
    struct site *site = &survey->sites[life->site];
    site->touched_bytes += life->is_measured ? life->touched.bytes : 0;
    if (life->is_measured && life->was_written && !life->was_read)
        site->unread_bytes += life->touched.bytes;
    g_clear_pointer(&life->touched.pages, g_free);
    life->is_held = false;
}

static void add_idleness(struct survey *survey, const struct life *life, enum fate fate,
                         struct instant end, bool lasts_out)
{
    struct instant need = measured(survey, life->uses.last);
    struct site *site = &survey->sites[life->site];
    uint64_t bytes = life->touched.bytes;
    if (need.clock >= end.clock)
        return;
    site->drag[fate] += (double)bytes * (double)(end.allocated - need.allocated);
    site->lasting_bytes[fate] += lasts_out ? bytes : 0;
    array_push(survey->log->recent,
               (struct idle_entry){bytes, need.clock, track_of(life->site, fate), lasts_out});
}

/* For an object that is never freed. */
static void settle(struct survey *survey, struct life *life)
{
    const struct trace_totals *totals = &survey->tape->summary->totals;
    struct instant end = {totals->allocated_bytes, totals->objects};
    add_idleness(survey, life, life->is_reachable ? UNUSED : LEAKED, end, true);
    count_contents(survey, life);
}

static void end_stretch_if_over(struct survey *survey)
{
    if (is_over(&survey->stretch, survey->turn, survey->watcher.now.clock))
        survey->stretch.frees = survey->doubt_count = 0;
}

/* The object's entry is the log's last. One that was used just now has none yet. */
static void add_doubt(struct survey *survey, const struct life *life)
{
    struct instant need = measured(survey, last_use_before(&life->uses, &survey->stretch));
    struct instant use = measured(survey, life->uses.last);
    uint64_t bytes = life->touched.bytes;
    if (need.clock == use.clock)
        return;
    if (use.clock == survey->watcher.now.clock)
        array_push(survey->log->recent,
                   (struct idle_entry){bytes, use.clock, track_of(life->site, LATE)});
    survey->doubts[survey->doubt_count++] =
        (struct doubt){survey->log->recent.count - 1, life->site, need.clock,
                       (double)bytes * (double)(use.allocated - need.allocated)};
}

static void follow_teardown(struct survey *survey, const struct life *life)
{
    end_stretch_if_over(survey);
    add_free(&survey->stretch, survey->turn, survey->watcher.now.clock);
    add_doubt(survey, life);
    while (survey->stretch.frees >= SHORTEST_TEARDOWN && survey->doubt_count) {
        const struct doubt *doubt = &survey->doubts[--survey->doubt_count];
        survey->log->recent.items[doubt->entry].clock = doubt->need_clock;
        survey->sites[doubt->site].drag[LATE] += doubt->drag;
        survey->sites[doubt->site].teardown_drag += doubt->drag;
    }
}

static void note_peaks(struct survey *survey, uint32_t clock)
{
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        if (survey->tape->summary->placements.by_oracle[oracle].peak_clock == clock)
            for (guint site = 0; site < survey->table->names->len; site++)
                survey->sites[site].peak_bytes[oracle] = survey->sites[site].held_bytes[oracle];
}

static void clock_ends(struct life_watcher *watcher)
{
    struct survey *survey = (struct survey *)watcher;
    log_rise(survey);
    if (watcher->now.clock == survey->beginning.clock) {
        note_peaks(survey, watcher->now.clock);
        for (guint site = 0; site < survey->table->names->len; site++)
            survey->sites[site].most_bytes = survey->sites[site].resident_bytes;
    }
    end_stretch_if_over(survey);
    if (!survey->doubt_count)
        spill_idle_log(survey->log);
}

/* The copy is a read only if the new object is read, but that is not waited for. */
static void inherit(struct survey *survey, struct life *life, struct life *old)
{
    inherit_touched(&life->touched, &old->touched);
    life->was_written = old->was_written;
    life->was_read = old->was_read;
    old->was_read = old->is_replaced = true;
    note_use(&old->uses, &survey->stretch, survey->watcher.now, 0);
}

static void born(struct life_watcher *watcher, const struct birth *birth, const struct event *event)
{
    (void)event;
    struct survey *survey = (struct survey *)watcher;
    struct life *life = &survey->lives[birth->slot];
    if (life->is_held)
        settle(survey, life);
    *life = (struct life){.uses = {watcher->now, watcher->now},
                          .touched = survey->writes_at_birth
                                         ? (struct touched){birth->bytes, birth->bytes}
                                         : nothing_touched(birth->bytes),
                          .site = survey->table->merged[birth->site],
                          .is_held = true,
                          .is_reachable = true,
                          .is_measured = watcher->has_begun};
    if (birth->old.slot)
        inherit(survey, life, &survey->lives[birth->old.slot]);
    change_resident(survey, life, (int64_t)life->touched.bytes);

    struct site *site = &survey->sites[life->site];
    site->objects += life->is_measured;
    site->allocated_bytes += life->is_measured ? birth->bytes : 0;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++)
        site->held_bytes[oracle] += birth->bytes;
    note_peaks(survey, watcher->now.clock);
}

static void died(struct life_watcher *watcher, uint32_t slot, enum oracle oracle)
{
    struct survey *survey = (struct survey *)watcher;
    struct life *life = &survey->lives[slot];
    survey->sites[life->site].held_bytes[oracle] -= life->touched.size;
    life->is_reachable &= oracle != ORACLE_REACH;
    if (oracle != survey->actual)
        return;
    change_resident(survey, life, -(int64_t)life->touched.bytes);
    add_idleness(survey, life, oracle == ORACLE_PROGRAM ? LATE : UNUSED, watcher->now, false);
    if (oracle == ORACLE_PROGRAM && !life->is_replaced)
        follow_teardown(survey, life);
    count_contents(survey, life);
}

static inline struct life *use(struct survey *survey, uint32_t slot)
{
    struct life *life = &survey->lives[slot];
    note_use(&life->uses, &survey->stretch, survey->watcher.now, survey->turn);
    return life;
}

static inline void write_to(struct survey *survey, struct life *life, uint64_t offset,
                            uint64_t bytes)
{
    uint64_t before = life->touched.bytes;
    life->was_written = true;
    touch_range(&life->touched, offset, bytes);
    if (life->touched.bytes != before)
        change_resident(survey, life, (int64_t)(life->touched.bytes - before));
}

static void discard(struct survey *survey, struct life *life, const struct event *event)
{
    uint64_t before = life->touched.bytes;
    discard_range(&life->touched, event->offset, event->bytes);
    change_resident(survey, life, (int64_t)(life->touched.bytes - before));
}

/* Slot 0 has a life that counts nowhere, for a null target. */
static void saw(struct life_watcher *watcher, const struct event *event, uint32_t slot,
                uint32_t target_slot)
{
    struct survey *survey = (struct survey *)watcher;
    if (event->kind <= EVENT_STORE) {
        survey->turn += event->object != survey->last_visited;
        survey->last_visited = event->object;
    }
    if (event->kind == EVENT_LOAD) {
        use(survey, slot)->was_read = true;
    } else if (event->kind == EVENT_STORE) {
        write_to(survey, use(survey, slot), event->offset, event->bytes);
    } else if (event->kind == EVENT_LINK) {
        write_to(survey, use(survey, slot), event->offset, 1);
        use(survey, target_slot);
    } else if (event->kind == EVENT_USE || event->kind == EVENT_ROOT) {
        use(survey, event->kind == EVENT_USE ? slot : target_slot);
    } else if (event->kind == EVENT_DISCARD && survey->lives[slot].is_held) {
        discard(survey, &survey->lives[slot], event);
    }
}

struct site *survey_sites(const struct tape *tape, const struct site_table *table,
                          struct idle_log *log)
{
    const struct tape_summary *summary = tape->summary;
    size_t lives_bytes = summary->slots * sizeof(struct life);
    struct survey survey = {
        .watcher = {.clock_ends = clock_ends, .born = born, .died = died, .saw = saw},
        .tape = tape,
        .table = table,
        .log = log,
        .sites = g_new0(struct site, table->names->len),
        .lives = memory_reserve(lives_bytes),
        .actual = actual_oracle(tape),
        .writes_at_birth = summary->writes_at_birth || source_of(tape->notes) == SOURCE_JAVA,
        .beginning = {summary->totals.allocated_bytes - summary->placements.measured_bytes,
                      summary->totals.objects_before_begin}};
    for (guint site = 0; site < table->names->len; site++)
        survey.sites[site].index = site;
    follow_lives(tape, &survey.watcher);
    for (uint64_t slot = 1; slot < summary->slots; slot++)
        if (survey.lives[slot].is_held)
            settle(&survey, &survey.lives[slot]);
    memory_release(survey.lives, lives_bytes);
    return survey.sites;
}

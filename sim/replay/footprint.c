#include "sim/replay/footprint.h"

#include "sim/tape/reader.h"
#include "support/fail.h"

const char *const part_names[FOOTPRINT_PARTS] = {
    "live", "floating", "metadata", "reserve", "internal", "block_internal", "external"};

enum { GROWTH_SHARE = 100, NEAR_PEAK_PERCENT = 98 };

static const struct machine *machine_of(const struct footprint_watch *watch)
{
    return &watch->manager->arena->machine;
}

struct footprint_watch watch_footprint(const struct manager *manager, const struct tape *tape)
{
    return (struct footprint_watch){
        .manager = manager,
        .peak_clock = tape->summary->placements.by_oracle[ORACLE_REACH].peak_clock,
        .next_pages = manager->arena->spec ? 0 : UINT64_MAX};
}

static struct moment take_census(const struct footprint_watch *watch)
{
    const struct manager *manager = watch->manager;
    const struct mutator *mutator = manager->mutator;
    struct moment moment = {.held = {mutator->born.objects - mutator->reclaimed.objects,
                                     mutator->born.bytes - mutator->reclaimed.bytes},
                            .born_bytes = mutator->born.bytes,
                            .pages = machine_of(watch)->touched_pages,
                            .clock = clock_of(mutator)};
    moment.is_taken = !manager->take_census || manager->take_census(manager, &moment.census);
    if (!manager->take_census) {
        int64_t rest = (int64_t)(moment.pages * PAGE_BYTES - moment.held.bytes);
        moment.census = (struct census){.storage = (int64_t)moment.held.bytes,
                                        .external = MAX(rest, 0),
                                        .untouched = MAX(-rest, 0)};
    }
    return moment;
}

static bool is_near_peak(const struct footprint_watch *watch, uint64_t pages)
{
    return pages * 100 >= machine_of(watch)->peak_pages * NEAR_PEAK_PERCENT;
}

static void consider(struct footprint_watch *watch, const struct moment *moment, uint64_t reach)
{
    if (!moment->is_taken)
        return;
    bool is_after = moment->clock > watch->peak_clock;
    if (is_near_peak(watch, reach) &&
        !(is_after && watch->kept[1].is_taken && is_near_peak(watch, watch->kept[1].reach))) {
        watch->kept[is_after] = *moment;
        watch->kept[is_after].reach = reach;
    }
    if (reach == machine_of(watch)->peak_pages)
        watch->next_pages = reach + reach / GROWTH_SHARE + 1;
}

static const struct moment *choose_moment(const struct footprint_watch *watch,
                                          const struct tape *tape)
{
    const struct moment *kept = watch->kept;
    if (!kept[1].is_taken || !kept[0].is_taken || !is_near_peak(watch, kept[0].reach))
        return &kept[kept[1].is_taken];
    return &kept[tape_reachable_bytes(tape, kept[1].clock) >
                 tape_reachable_bytes(tape, kept[0].clock)];
}

void footprint_grew(struct footprint_watch *watch)
{
    struct moment moment = take_census(watch);
    consider(watch, &moment, machine_of(watch)->peak_pages);
}

/* Pauses may come in thousands, and a census takes time for each page. */
void footprint_before_pause(struct footprint_watch *watch)
{
    uint64_t born_since = watch->manager->mutator->born.bytes - watch->before_pause.born_bytes;
    watch->peak_at_pause = machine_of(watch)->peak_pages;
    if (!watch->before_pause.is_taken ||
        born_since * GROWTH_SHARE >= 2 * watch->peak_at_pause * PAGE_BYTES)
        watch->before_pause = take_census(watch);
}

void footprint_after_pause(struct footprint_watch *watch)
{
    uint64_t peak = machine_of(watch)->peak_pages;
    consider(watch, &watch->before_pause,
             peak > watch->peak_at_pause ? peak : watch->before_pause.pages);
}

/* Takes what it can of `bytes` off the parts, in proportion. Returns what is left of it. */
static int64_t take_off(int64_t *parts, const enum footprint_part *chosen, size_t count,
                        int64_t bytes)
{
    int64_t sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += parts[chosen[index]];
    int64_t taken = MIN(bytes, sum);
    bytes -= taken;
    for (size_t index = 0; index < count && sum; index++) {
        int64_t share = (int64_t)((__int128)taken * parts[chosen[index]] / sum);
        sum -= parts[chosen[index]];
        taken -= share;
        parts[chosen[index]] -= share;
    }
    return bytes;
}

void divide_footprint(struct footprint_watch *watch, const struct tape *tape,
                      uint64_t parts[FOOTPRINT_PARTS])
{
    if (machine_of(watch)->peak_pages >= watch->next_pages)
        footprint_grew(watch);
    const struct moment *moment = choose_moment(watch, tape);
    const struct census *census = &moment->census;
    int64_t held = (int64_t)moment->held.bytes;
    int64_t headers = (int64_t)(moment->held.objects * census->header_bytes);
    int64_t live = MIN(held, (int64_t)tape_reachable_bytes(tape, moment->clock));
    int64_t bytes[FOOTPRINT_PARTS] = {
        [PART_LIVE] = live,
        [PART_FLOATING] = held - live,
        [PART_METADATA] = headers,
        [PART_RESERVE] =
            census->reserve + (int64_t)(machine_of(watch)->peak_pages - moment->pages) * PAGE_BYTES,
        [PART_INTERNAL] = census->storage - held - headers,
        [PART_BLOCK_INTERNAL] = census->block_internal,
        [PART_EXTERNAL] = census->external};

    /* Pages that were never touched are in no footprint; they are mostly those of large objects. */
    int64_t untouched =
        take_off(bytes, (enum footprint_part[]){PART_LIVE, PART_FLOATING, PART_INTERNAL}, 3,
                 census->untouched);
    take_off(bytes, (enum footprint_part[]){PART_EXTERNAL, PART_BLOCK_INTERNAL, PART_METADATA}, 3,
             untouched);

    int64_t rest = (int64_t)machine_of(watch)->peak_pages * PAGE_BYTES;
    for (enum footprint_part part = 0; part < FOOTPRINT_PARTS; part++)
        rest -= bytes[part];
    bytes[PART_METADATA] += rest;
    for (enum footprint_part part = 0; part < FOOTPRINT_PARTS; part++) {
        if (bytes[part] < 0 || rest < 0)
            fail("%s: the manager's census at clock %u does not fit its footprint", tape->name,
                 moment->clock);
        parts[part] = bytes[part];
    }
}

/* Jikes RVM's table, and the square-root rule of MemBalancer (Kirisame, Shenoy and Panchekha,
 * 2022).
 *
 * Left out: MemBalancer also samples the allocation rate between collections, and lowers the limit
 * of a program that has gone idle. */
#include "collectors/sizing.h"

#include <glib.h>

enum { LOADS = 7, RATIOS = 6, LEAST_ROOM_PAGES = (1 << 20) / PAGE_BYTES };

static const double loads[2][LOADS] = {{0, 0.02, 0.05, 0.15, 0.3, 0.5, 1},
                                       {0, 0.01, 0.02, 0.07, 0.15, 0.4, 1}};
static const double live_ratios[RATIOS] = {0, 0.1, 0.3, 0.6, 0.8, 1};
static const double factors[LOADS][RATIOS] = {
    {0.9, 0.9, 0.95, 1, 1, 1},   {0.9, 0.9, 0.95, 1, 1, 1},    {0.95, 0.95, 1, 1, 1, 1},
    {1, 1, 1.1, 1.15, 1.2, 1.2}, {1, 1, 1.2, 1.25, 1.35, 1.3}, {1, 1, 1.25, 1.3, 1.5, 1.5},
    {1, 1, 1.25, 1.3, 1.5, 1.5}};

struct sizing plan_sizing(const struct manager_setup *setup, bool is_generational)
{
    struct choices choices = choices_of(setup->type);
    enum sizing_rule rule = chosen_sizing(choices);
    struct heap_trial *trial = setup->prepared;
    uint64_t most = trial ? trial->pages : setup->heap_bytes / PAGE_BYTES;
    uint64_t initial = option_value(choices, "initial", 0) / PAGE_BYTES;
    return (struct sizing){.rule = rule,
                           .is_generational = is_generational,
                           .first_pages = rule == SIZING_FIXED ? most : initial,
                           .most_pages = most,
                           .trial = trial,
                           .most_trial_pages = setup->heap_bytes / PAGE_BYTES,
                           .balance_bytes = (double)option_value(choices, "balance", 0)};
}

static uint64_t reserved_pages(const struct page_pool *pool)
{
    return pool->limit - pool_room(pool);
}

static void set_limit(struct sizing *sizing, struct page_pool *pool, uint64_t pages)
{
    pool->limit = MIN(MAX(pages, reserved_pages(pool)), sizing->most_pages);
    sizing->room_pages = MAX(pool_room(pool), 0);
}

void start_sizing(struct sizing *sizing, struct page_pool *pool)
{
    set_limit(sizing, pool, sizing->first_pages);
}

/* Returns the interval of the axis that holds the value, and leaves there how far along it is. */
static int place_on(const double *axis, int points, double *value)
{
    int below = 0;
    while (below < points - 2 && *value >= axis[below + 1])
        below++;
    *value = (MIN(*value, 1) - axis[below]) / (axis[below + 1] - axis[below]);
    return below;
}

static double jikes_factor(double load, double live_ratio, bool is_generational)
{
    int row = place_on(loads[is_generational], LOADS, &load);
    int column = place_on(live_ratios, RATIOS, &live_ratio);
    double corner = factors[row][column];
    return corner + load * (factors[row + 1][column] - corner) +
           live_ratio * (factors[row][column + 1] - corner);
}

static double follow_table(const struct sizing *sizing, const struct page_pool *pool,
                           struct clocks since)
{
    double load = since.elapsed > 0 ? since.paused / since.elapsed : 1;
    double live_ratio = (double)reserved_pages(pool) / (double)pool->limit;
    return (double)pool->limit * jikes_factor(load, live_ratio, sizing->is_generational);
}

/* MemBalancer's limit, in pages. It uses the rate at which the room fills, which a nursery makes
 * far less than the rate of allocation. */
static double balance(struct sizing *sizing, const struct page_pool *pool, struct clocks since,
                      double collection_seconds)
{
    double live = (double)reserved_pages(pool) * PAGE_BYTES;
    sizing->filled_bytes = sizing->filled_bytes / 2 + (double)sizing->room_pages * PAGE_BYTES;
    sizing->filling_seconds = sizing->filling_seconds / 2 + since.elapsed - collection_seconds;
    sizing->live_bytes = sizing->live_bytes / 2 + live;
    sizing->collecting_seconds = sizing->collecting_seconds / 2 + collection_seconds;
    double filling =
        sizing->filling_seconds > 0 ? sizing->filled_bytes / sizing->filling_seconds : 0;
    double room = sqrt(live * filling * sizing->balance_bytes * sizing->collecting_seconds /
                       sizing->live_bytes);
    return live / PAGE_BYTES + MAX(room / PAGE_BYTES, LEAST_ROOM_PAGES);
}

void resize_heap(struct sizing *sizing, struct page_pool *pool, struct mutator *mutator,
                 bool was_full)
{
    if (sizing->rule == SIZING_FIXED)
        return;
    struct clocks now = mutator->read_clocks(mutator);
    struct clocks since = {now.elapsed - sizing->last_full.elapsed,
                           now.paused - sizing->last_full.paused};
    double collection_seconds = now.paused - sizing->last_paused;
    sizing->last_paused = now.paused;
    if (!was_full)
        return;
    sizing->last_full = now;
    double pages = sizing->rule == SIZING_JIKES ? follow_table(sizing, pool, since)
                                                : balance(sizing, pool, since, collection_seconds);
    set_limit(sizing, pool, llround(MIN(pages, (double)sizing->most_pages)));
}

/* Holds the machine, with all its shortcuts, against lists that are searched and reordered at every
 * access. Prints nothing unless they differ. */
#include "sim/machine/machine.h"

#include <glib.h>
#include <stdio.h>

/* The pages from HEAP_PAGES on are outside the heap. */
enum { PAGES = 96, HEAP_PAGES = 80, STEPS = 20000, SEEDS = 150, SMALLEST_RAM = 3, CORES = 3 };

/* Most recent first. */
struct list {
    uint64_t items[PAGES];
    unsigned count, capacity;
};

static bool list_remove(struct list *list, uint64_t item)
{
    for (unsigned index = 0; index < list->count; index++) {
        if (list->items[index] == item) {
            memmove(&list->items[index], &list->items[index + 1],
                    (--list->count - index) * sizeof item);
            return true;
        }
    }
    return false;
}

static bool list_hits(struct list *list, unsigned capacity, uint64_t item)
{
    bool hit = list_remove(list, item);
    list->count = MIN(list->count + 1, capacity);
    memmove(&list->items[1], &list->items[0], (list->count - 1) * sizeof item);
    list->items[0] = item;
    return hit;
}

struct plain_machine {
    struct list sets[CORES][CACHE_LEVELS + 1][16]; /* all use the first core's L3 */
    unsigned core;
    struct list memories[PAGES + 1]; /* by size */
    uint64_t misses[CACHE_LEVELS + 1], faults[PAGES + 1];
    bool touched[PAGES];
    bool heap_only;
    uint64_t peak_pages, peak_resident, outside_at_peak;
};

static bool cache_hits(struct plain_machine *plain, int level, struct geometry geometry,
                       uint64_t address)
{
    uint64_t line = address / geometry.line_bytes;
    bool hit = list_hits(&plain->sets[level == 2 ? 0 : plain->core][level][line % geometry.sets],
                         geometry.ways, line);
    plain->misses[level] += !hit;
    return hit;
}

static void plain_use_page(struct plain_machine *plain, uint64_t page)
{
    bool is_paged = page < HEAP_PAGES || !plain->heap_only;
    for (unsigned ram = SMALLEST_RAM; is_paged && ram <= PAGES; ram += ram / 3)
        plain->faults[ram] += !list_hits(&plain->memories[ram], ram, page) && plain->touched[page];
    if (plain->touched[page])
        return;
    plain->touched[page] = true;
    uint64_t heap = 0, outside = 0;
    for (unsigned each = 0; each < PAGES; each++)
        *(each < HEAP_PAGES ? &heap : &outside) += plain->touched[each];
    plain->peak_pages = MAX(plain->peak_pages, heap);
    plain->outside_at_peak =
        heap + outside > plain->peak_resident ? outside : plain->outside_at_peak;
    plain->peak_resident = MAX(plain->peak_resident, heap + outside);
}

static void plain_touch(struct plain_machine *plain, const struct machine_spec *spec,
                        uint64_t address)
{
    for (int level = 0; level < CACHE_LEVELS && spec->caches[level].sets; level++)
        if (cache_hits(plain, level, spec->caches[level], address))
            break;
    if (spec->tlb.sets)
        cache_hits(plain, CACHE_LEVELS, spec->tlb, address);
    plain_use_page(plain, address / PAGE_BYTES);
}

static void plain_give_back(struct plain_machine *plain, uint64_t page)
{
    for (unsigned ram = 0; ram <= PAGES; ram++)
        list_remove(&plain->memories[ram], page);
    plain->touched[page] = false;
}

static struct geometry random_geometry(GRand *random, uint32_t line_bytes)
{
    return (struct geometry){g_rand_int_range(random, 1, 17), g_rand_int_range(random, 1, 18),
                             line_bytes};
}

static struct machine_spec random_spec(GRand *random)
{
    struct machine_spec spec = {0};
    for (int level = g_rand_int_range(random, 0, CACHE_LEVELS); level >= 0; level--)
        spec.caches[level] = random_geometry(random, 8U << g_rand_int_range(random, 0, 6));
    if (g_rand_int_range(random, 0, 4))
        spec.tlb = (struct geometry){g_rand_int_range(random, 1, 6), g_rand_int_range(random, 1, 6),
                                     PAGE_BYTES};
    return spec;
}

static void change_page(struct machine *machine, struct plain_machine *plain, uint64_t page,
                        bool uses)
{
    uint64_t start = page % HEAP_PAGES * PAGE_BYTES;
    if (page < HEAP_PAGES)
        (uses ? machine_use_pages : machine_give_back)(machine, start, PAGE_BYTES);
    else
        (uses ? machine_use_outside : machine_release_outside)(machine, start, PAGE_BYTES);
    (uses ? plain_use_page : plain_give_back)(plain, page);
}

/* Mostly a few hot addresses, so that lines stay armed while their pages age. */
static void drive(GRand *random, struct machine *machine, struct plain_machine *plain,
                  const struct machine_spec *spec, int cores)
{
    uint64_t hot[12] = {0};
    int cold_share = g_rand_int_range(random, 2, 30);
    for (int step = 0; step < STEPS; step++) {
        uint64_t *address = &hot[g_rand_int_range(random, 0, g_rand_int_range(random, 1, 13))];
        if (g_rand_int_range(random, 0, 100) < cold_share)
            *address =
                g_rand_int_range(random, 0, g_rand_int_range(random, 1, HEAP_PAGES * PAGE_BYTES));
        machine_touch(machine, *address);
        plain_touch(plain, spec, *address);
        if (g_rand_int_range(random, 0, 20) == 0)
            change_page(machine, plain, g_rand_int_range(random, 0, PAGES),
                        g_rand_int_range(random, 0, 3));
        if (g_rand_int_range(random, 0, 50) == 0)
            machine_move_to_core(machine, plain->core = g_rand_int_range(random, 0, cores));
    }
    machine_move_to_core(machine, 0);
}

static void compare(int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree struct plain_machine *plain = g_new0(struct plain_machine, 1);
    struct machine_spec spec = random_spec(random);
    struct paging_options paging = {0};
    if (seed % 3)
        paging =
            (struct paging_options){.ram = 17, .smallest_ram = seed % 3 == 1 ? SMALLEST_RAM : 10};
    paging.heap_only = plain->heap_only = seed % 2;
    struct miss_counts counts = {0};
    struct machine machine;
    machine_start(&machine, &spec, HEAP_PAGES * PAGE_BYTES, (PAGES - HEAP_PAGES) * PAGE_BYTES,
                  paging);
    machine.payer = &counts;
    drive(random, &machine, plain, &spec, seed % 5 < 2 ? CORES : 1);
    machine_settle(&machine);

    for (int level = 0; level < CACHE_LEVELS; level++)
        g_assert_cmpuint(counts.caches[level], ==, plain->misses[level]);
    g_assert_cmpuint(counts.tlb, ==, plain->misses[CACHE_LEVELS]);
    g_assert_cmpuint(machine.peak_pages, ==, plain->peak_pages);
    g_assert_cmpuint(machine.peak_resident, ==, plain->peak_resident);
    g_assert_cmpuint(machine.outside_at_peak, ==, plain->outside_at_peak);
    g_assert_cmpuint(counts.faults, ==, plain->faults[paging.ram]);
    g_assert_cmpuint(plain->faults[17], >, 0);
    for (unsigned ram = SMALLEST_RAM; paging.ram && ram <= PAGES; ram += ram / 3)
        if (ram >= paging.smallest_ram)
            g_assert_cmpuint(machine_faults_at(&machine, ram), ==, plain->faults[ram]);
    machine_free(&machine);
}

int main(void)
{
    for (int seed = 0; seed < SEEDS; seed++)
        compare(seed);
    return 0;
}

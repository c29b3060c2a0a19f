/* Usage: replay_test TRACE shortcuts | FAULT
 *
 * "shortcuts" holds every manager's results from the filtered tape, with runs sharing one
 * unpacking, against those from a tape with every word on it, a run at a time. A FAULT breaks a
 * manager, which the checker has to notice. */
#include "sim/interface/accesses.h"
#include "sim/machine/settings.h"
#include "sim/runs/managers.h"
#include "sim/runs/minimum_heap.h"

enum { MACHINES = 3 };

static void compare_manager(const struct tape *filtered, const struct tape *plain,
                            const struct manager_type *type)
{
    struct machine_spec machines[MACHINES] = {load_machine("g5"), load_machine("modern"),
                                              load_machine("modern")};
    machines[2].caches[0] = (struct geometry){3, 1, 64}; /* any change of order shows here */
    machines[2].tlb = (struct geometry){1, 2, PAGE_BYTES};
    struct run_options options[MACHINES];
    struct run_result together[MACHINES];
    uint64_t minimum =
        type->class->kind == COLLECTOR ? minimum_heap(filtered, type, &machines[0]) : 0;
    for (int index = 0; index < MACHINES; index++)
        options[index] = (struct run_options){.type = type,
                                              .oracle = index,
                                              .heap_bytes = minimum * (index + 2),
                                              .machine = &machines[index],
                                              .paging = {.ram = 3 + 8 * index, .smallest_ram = 4}};
    replay_runs(filtered, options, together, MACHINES);
    for (int index = 0; index < MACHINES; index++) {
        struct run_result alone;
        replay_runs(plain, &options[index], &alone, 1);
        g_assert_true(alone.fits);
        g_assert_cmpmem(&alone.ledger, sizeof alone.ledger, &together[index].ledger,
                        sizeof alone.ledger);
        g_assert_cmpmem(alone.faults_by_ram, sizeof alone.faults_by_ram,
                        together[index].faults_by_ram, sizeof alone.faults_by_ram);
        g_assert_cmpuint(alone.footprint_bytes, ==, together[index].footprint_bytes);
        g_assert_cmpuint(alone.pauses.longest, ==, together[index].pauses.longest);
    }
}

static void compare_shortcuts(const struct tape *filtered, const char *path)
{
    struct tape *plain = tape_open(path, WORD_BYTES);
    g_assert_cmpuint(filtered->summary->probes, <, plain->summary->probes);
    for (const struct manager_class *const *class = manager_classes(); *class; class++) {
        const struct manager_type *type = find_manager((*class)->name);
        if (!is_real(type)) /* it may not be installed */
            compare_manager((*class)->has_layout ? plain : filtered, plain, type);
    }
    tape_close(plain);
}

static const char *fault;
static struct manager sound;
static struct mutator sound_mutator;

static size_t drop_a_root(struct mutator *mutator, const uint32_t **slots)
{
    return sound_mutator.find_roots(mutator, slots) - 1;
}

static address allocate_and_free(struct manager *manager, const struct shape *shape,
                                 uint64_t identity)
{
    address object = sound.allocate(manager, shape, identity);
    sound.free(manager, object);
    return object;
}

static address allocate_short(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    struct shape shorter = *shape;
    shorter.bytes /= 2;
    return sound.allocate(manager, &shorter, identity);
}

static const probe *write_without_barrier(struct manager *manager, const struct pointer_write *next,
                                          const struct pointer_write *end, const probe *played)
{
    for (; next < end; next++) {
        struct write write =
            place_write(manager, next, manager->layout ? manager->layout->locate : NULL);
        poke_reference(manager->arena, write.field, write.target);
    }
    return played;
}

static const char *victim(void)
{
    if (g_str_has_prefix(fault, "no-barrier="))
        return fault + strlen("no-barrier=");
    return g_str_has_suffix(fault, "root") || g_str_has_suffix(fault, "barrier") ? "genms" : "lea";
}

static struct manager *create_broken(const struct manager_setup *setup)
{
    struct manager *manager = find_manager(victim())->class->create(setup);
    sound = *manager;
    sound_mutator = *setup->mutator;
    if (g_str_has_prefix(fault, "no-barrier"))
        manager->play_writes = write_without_barrier;
    else if (g_str_equal(fault, "lost-root"))
        setup->mutator->find_roots = drop_a_root;
    else
        manager->allocate = g_str_equal(fault, "early-free") ? allocate_and_free : allocate_short;
    return manager;
}

static void run_broken(const struct tape *tape)
{
    struct manager_type type = *find_manager(victim());
    struct manager_class broken = *type.class;
    broken.create = create_broken;
    type.class = &broken;
    struct run_options options = {
        .type = &type,
        .oracle = ORACLE_REACH,
        .heap_bytes = strchr(fault, '=') ? 3 * tape_peak(tape, ORACLE_REACH) : 4 << 20,
        .checks = true};
    replay_runs(tape, &options, &(struct run_result){0}, 1);
}

int main(int count, char **arguments)
{
    g_assert(count == 3);
    struct tape *tape = tape_open(arguments[1], USUAL_GRAIN);
    fault = arguments[2];
    if (g_str_equal(arguments[2], "shortcuts"))
        compare_shortcuts(tape, arguments[1]);
    else
        run_broken(tape);
    tape_close(tape);
    return 0;
}

#include "sim/confirm/contenders.h"

#include "sim/confirm/vm.h"
#include "sim/runs/applicability.h"
#include "sim/runs/managers.h"
#include "sim/runs/perform.h"
#include "sim/runs/results.h"
#include "support/fail.h"
#include "support/sizes.h"

#define REAL_MALLOCS "glibc,jemalloc,mimalloc,tcmalloc"

static void require_real_counterpart(const struct confirmation *confirmation,
                                     const struct manager_type *type)
{
    if (confirmation->is_java && !is_vm_collector(type))
        fail_usage("%s cannot really run a Java program; the VM's collectors are %s", type->name,
                   vm_collector_names());
    if (!confirmation->is_java && !(is_real(type) && type->class->kind == ALLOCATOR))
        fail_usage("%s cannot really run a native program; name some of " REAL_MALLOCS
                   ", or a malloc library",
                   type->name);
    if (chosen_delay(type))
        fail_usage("%s: only a replay can delay frees", type->name);
}

/* As in a sweep, a default that cannot run is skipped, and a manager that was named is not. */
static bool can_run(const struct confirmation *confirmation, const struct manager_type *type,
                    bool is_named)
{
    g_autofree char *reason = why_not_applicable(confirmation->tape, type, ORACLE_PROGRAM);
    if (!reason)
        reason = why_not_applicable(confirmation->tape, type, confirmation->oracle);
    if (reason && is_named)
        fail("%s", reason);
    if (reason)
        fprintf(stderr, "heapsim: skipped: %s\n", reason);
    return !reason;
}

GPtrArray *choose_real_managers(const struct confirmation *confirmation, const char *names)
{
    const char *defaults = confirmation->is_java ? vm_collector_names() : REAL_MALLOCS;
    g_auto(GStrv) items = g_strsplit(names ? names : defaults, ",", -1);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (char **item = items; *item; item++)
        add_managers(types, *item);
    GPtrArray *chosen = g_ptr_array_new();
    for (guint index = 0; index < types->len; index++) {
        require_real_counterpart(confirmation, types->pdata[index]);
        if (can_run(confirmation, types->pdata[index], names))
            g_ptr_array_add(chosen, types->pdata[index]);
    }
    if (!chosen->len)
        fail("there is no manager to run");
    return chosen;
}

static char *make_label(const struct confirmation *confirmation, const struct contender *contender)
{
    g_autofree char *heap = contender->heap_bytes ? spell_size(contender->heap_bytes) : NULL;
    if (heap)
        return g_strdup_printf("%s -Xmx%s", contender->type->name, heap);
    if (confirmation->oracle == ORACLE_PROGRAM)
        return g_strdup(contender->type->name);
    return g_strdup_printf("%s (%s)", contender->type->name, oracle_names[contender->oracle]);
}

struct contender *add_contender(struct confirmation *confirmation, const struct manager_type *type,
                                enum oracle oracle, uint64_t heap_bytes)
{
    struct contender *contender = g_new(struct contender, 1);
    *contender = (struct contender){type, oracle, heap_bytes,
                                    .samples = g_array_new(FALSE, FALSE, sizeof(struct sample))};
    contender->label = make_label(confirmation, contender);
    g_ptr_array_add(confirmation->contenders, contender);
    return contender;
}

static void predict(struct confirmation *confirmation, const struct run_options *options,
                    struct heap_size heap, uint64_t minimum)
{
    struct run_result result;
    perform_runs(confirmation->tape, options, &result, 1);
    add_contender(confirmation, options->type, options->oracle, options->heap_bytes)->prediction =
        describe_run(options, heap, minimum, &result);
}

static bool has_contender(const struct confirmation *confirmation, const struct run_options *run)
{
    for (guint index = 0; index < confirmation->contenders->len; index++) {
        const struct contender *known = confirmation->contenders->pdata[index];
        if (known->type == run->type && known->heap_bytes == run->heap_bytes)
            return true;
    }
    return false;
}

void add_predicted(struct confirmation *confirmation, const struct manager_type *type,
                   const GArray *heaps, const struct machine_spec *machine)
{
    struct run_options options = {.type = type, .oracle = ORACLE_PROGRAM, .machine = machine};
    if (type->class->kind == ALLOCATOR) {
        predict(confirmation, &options, (struct heap_size){0}, 0);
        options.oracle = confirmation->oracle;
        if (options.oracle != ORACLE_PROGRAM)
            predict(confirmation, &options, (struct heap_size){0}, 0);
        return;
    }
    options.oracle = ORACLE_REACH;
    for (guint index = 0; index < heaps->len; index++) {
        struct heap_size heap = g_array_index(heaps, struct heap_size, index);
        uint64_t minimum = choose_heap(confirmation->tape, &options, heap);
        options.heap_bytes = align_up(options.heap_bytes, VM_HEAP_GRAIN);
        if (!has_contender(confirmation, &options))
            predict(confirmation, &options, heap, minimum);
    }
}

#include "oracle/placements.h"

struct placement_meter meter_start(const struct trace_totals *totals, struct placements *placements)
{
    uint64_t measured = totals->allocated_bytes - totals->bytes_before_begin;
    *placements = (struct placements){.measured_bytes = measured};
    return (struct placement_meter){totals, placements,
                                    .slice_bytes = MAX(divide_up(measured, CURVE_POINTS), 1)};
}

void meter_end_of_clock(struct placement_meter *meter)
{
    if (meter->clock != meter->totals->objects_before_begin)
        return;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        meter->placements->by_oracle[oracle].peak_bytes = meter->held[oracle];
        meter->placements->by_oracle[oracle].peak_clock = meter->clock;
    }
}

void meter_birth(struct placement_meter *meter, uint64_t bytes,
                 const uint64_t replaced[ORACLE_COUNT])
{
    meter->allocated += bytes;
    bool is_measured = ++meter->clock > meter->totals->objects_before_begin;
    while (is_measured && meter->allocated - meter->totals->bytes_before_begin >
                              (meter->slice + 1) * meter->slice_bytes)
        meter->slice++;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        struct placement *placement = &meter->placements->by_oracle[oracle];
        meter->held[oracle] += bytes;
        uint64_t held = meter->held[oracle] - replaced[oracle];
        if (!is_measured) {
            placement->peak_before_begin = MAX(placement->peak_before_begin, held);
            continue;
        }
        placement->peak_clock = held > placement->peak_bytes ? meter->clock : placement->peak_clock;
        placement->peak_bytes = MAX(placement->peak_bytes, held);
        placement->curve[meter->slice] = MAX(placement->curve[meter->slice], held);
        meter->integral[oracle] += (wide_count)held * bytes;
    }
}

static void add_drag(struct placement_meter *meter, enum oracle oracle, uint64_t bytes,
                     uint64_t from, uint64_t to)
{
    from = MAX(from, meter->totals->bytes_before_begin);
    meter->drag[oracle] += (wide_count)bytes * (MAX(to, from) - from);
}

void meter_death(struct placement_meter *meter, enum oracle oracle, uint64_t bytes,
                 uint64_t used_at)
{
    meter->held[oracle] -= bytes;
    add_drag(meter, oracle, bytes, used_at, meter->allocated);
}

void meter_survivor(struct placement_meter *meter, enum oracle oracle, uint64_t bytes,
                    uint64_t used_at, bool is_leaked)
{
    meter->placements->by_oracle[oracle].never_freed_bytes += bytes;
    meter->placements->by_oracle[oracle].leaked_bytes += is_leaked ? bytes : 0;
    add_drag(meter, oracle, bytes, used_at, meter->totals->allocated_bytes);
}

void meter_finish(struct placement_meter *meter)
{
    uint64_t measured = meter->placements->measured_bytes;
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        struct placement *placement = &meter->placements->by_oracle[oracle];
        placement->drag = (double)meter->drag[oracle];
        placement->average_bytes =
            measured ? meter->integral[oracle] / measured : placement->peak_bytes;
    }
}

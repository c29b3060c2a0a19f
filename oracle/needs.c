#include "oracle/needs.h"

static void expect_next_teardown(struct need_judge *judge)
{
    const struct teardowns *teardowns = &judge->history->teardowns;
    judge->teardown = judge->teardowns_seen < teardowns->found.count
                          ? teardowns->found.items[judge->teardowns_seen++]
                          : (struct teardown){.first_turn = UINT64_MAX};
}

struct need_judge need_judge_start(const struct history *history)
{
    struct need_judge judge = {history};
    expect_next_teardown(&judge);
    return judge;
}

bool is_torn_down(struct need_judge *judge, uint32_t object, uint32_t clock)
{
    const struct teardown *teardown = &judge->teardown;
    uint64_t turn = judge->turns.count;
    while (turn >= teardown->first_turn &&
           (turn > teardown->last_turn || clock > teardown->last_clock))
        expect_next_teardown(judge);
    return turn >= teardown->first_turn && clock >= teardown->first_clock &&
           judge->history->records.items[object].program <= teardown->last_clock;
}

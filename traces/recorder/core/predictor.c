#include "traces/recorder/core/predictor.h"

enum { TABLES = 7, INDEX_BITS = 13, HISTORY_JUMPS = 128, MOST_CONFIDENCE = 3 };

#define MIXER UINT64_C(0x9e3779b97f4a7c15)

struct entry {
    uint16_t tag, outcome;
    uint8_t confidence;
    bool is_useful; /* it has been right where a shorter history was wrong */
};

static const unsigned history_lengths[TABLES] = {0, 2, 5, 11, 22, 45, 96};
static struct entry tables[TABLES][1 << INDEX_BITS];

/* Polynomial hashes of all jumps up to each of the latest, so that any suffix's is a difference. */
static uint64_t prefixes[HISTORY_JUMPS], powers[TABLES];
static unsigned jumps;

void note_jump(uint32_t from, uint32_t to)
{
    uint64_t hash = prefixes[jumps % HISTORY_JUMPS] * MIXER + ((uint64_t)from << 17 ^ to);
    prefixes[++jumps % HISTORY_JUMPS] = hash;
}

static void compute_powers(void)
{
    for (unsigned table = 0; table < TABLES; table++) {
        powers[table] = 1;
        for (unsigned step = 0; step < history_lengths[table]; step++)
            powers[table] *= MIXER;
    }
}

static void train(struct entry *entry, uint16_t outcome)
{
    if (entry->outcome == outcome)
        entry->confidence += entry->confidence < MOST_CONFIDENCE;
    else if (entry->confidence)
        entry->confidence--;
    else
        entry->outcome = outcome;
}

bool predict(uint32_t code, uint32_t outcome_bits)
{
    if (UNLIKELY(!powers[0]))
        compute_powers();
    uint16_t outcome = outcome_bits ^ outcome_bits >> 16;
    struct entry *entries[TABLES];
    uint16_t tags[TABLES];
    unsigned matches = 1; /* the first table has no tags */
    for (unsigned table = 0; table < TABLES; table++) {
        uint64_t history =
            prefixes[jumps % HISTORY_JUMPS] -
            prefixes[(jumps - history_lengths[table]) % HISTORY_JUMPS] * powers[table];
        uint64_t hash = (history ^ history >> 29 ^ code) * MIXER;
        entries[table] = &tables[table][hash >> (64 - INDEX_BITS)];
        tags[table] = hash >> 32;
        matches |= (unsigned)(entries[table]->tag == tags[table]) << table;
    }
    unsigned longest = 31 - __builtin_clz(matches);
    struct entry *provider = entries[longest];
    struct entry *fallback = entries[31 - __builtin_clz((matches ^ 1U << longest) | 1)];
    bool is_unproven = !provider->confidence && fallback->confidence;
    bool was_right = (is_unproven ? fallback : provider)->outcome == outcome;
    bool provider_was_right = provider->outcome == outcome;
    if (provider->outcome != fallback->outcome)
        provider->is_useful = provider_was_right;
    if (is_unproven)
        train(fallback, outcome);
    train(provider, outcome);
    for (unsigned table = longest + 1; !was_right && !provider_was_right && table < TABLES;
         table++) {
        if (!entries[table]->is_useful) {
            *entries[table] = (struct entry){tags[table], outcome};
            break;
        }
        entries[table]->is_useful = false;
    }
    return was_right;
}

/* Under every placement, each line of an access that sampling leaves out was touched lately by one
 * that it kept. */
#include "sim/tape/recent_words.h"

#include <glib.h>

enum { OBJECTS = 6, OBJECT_BYTES = 2048, ACCESSES = 300000 };
enum { PLACEMENTS = SAMPLED_LINE_BYTES / WORD_BYTES };

/* When each line was last touched, in kept accesses; 0 if never. */
static uint64_t touched_at[OBJECTS + 1][PLACEMENTS][OBJECT_BYTES / SAMPLED_LINE_BYTES + 4];
static struct recent_words recent;

int main(void)
{
    static const unsigned lengths[] = {1, 4, 8, 8, 8, 16, 32, 64, 100};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t kept = 0;
    for (int count = 0; count < ACCESSES; count++) {
        uint32_t object = g_rand_int_range(random, 1, OBJECTS + 1);
        uint64_t offset = g_rand_int_range(random, 0, OBJECT_BYTES);
        uint64_t bytes = lengths[g_rand_int_range(random, 0, G_N_ELEMENTS(lengths))];
        bool is_kept = keep_access(&recent, object, offset, bytes);
        kept += is_kept;
        for (uint64_t placement = 0; placement < PLACEMENTS; placement++) {
            uint64_t start = placement * WORD_BYTES + offset;
            for (uint64_t line = start / SAMPLED_LINE_BYTES;
                 line * SAMPLED_LINE_BYTES < start + bytes; line++) {
                uint64_t *last = &touched_at[object][placement][line];
                *last = is_kept ? kept : *last;
                g_assert_true(*last && kept - *last < RECENT_LINES);
            }
        }
    }
    g_assert_cmpuint(kept, <, ACCESSES * 9 / 10);
    return 0;
}

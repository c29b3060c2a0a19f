#include "oracle/sites.h"

json_t *rank_sites(const struct byte_clock *timeline, const struct placements *placements,
                   const uint32_t *last_needs, bool by_peak)
{
    (void)timeline, (void)placements, (void)last_needs, (void)by_peak;
    return json_array();
}

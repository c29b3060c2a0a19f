/* Preloaded to stop the clock. libxml2 seeds its hash tables from it, which changes how much a
 * program allocates from one run to the next. */
#include <time.h>

time_t time(time_t *result)
{
    if (result)
        *result = 0;
    return 0;
}

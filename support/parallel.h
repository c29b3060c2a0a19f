#ifndef SUPPORT_PARALLEL_H
#define SUPPORT_PARALLEL_H

#include "support/fail.h"

#include <glib.h>
#include <sched.h>

/* Those that this process may use, which on a cluster are fewer than the node has. */
static inline int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/* Calls work(item, context) for each item, in order of starting, on up to `jobs` threads. */
static inline void for_each_in_parallel(GPtrArray *items, int jobs, GFunc work, void *context)
{
    g_autoptr(GError) error = NULL;
    GThreadPool *pool =
        g_thread_pool_new(work, context, CLAMP((int)items->len, 1, jobs), TRUE, &error);
    if (!pool || !g_thread_pool_get_num_threads(pool)) /* it would wait for ever */
        fail("out of memory or of processes: %s", error->message);
    for (guint index = 0; index < items->len; index++)
        g_thread_pool_push(pool, items->pdata[index], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

#endif

#include "sim/runs/perform.h"

#include "allocators/real/log.h"

void perform_runs(const struct tape *tape, const struct run_options *options,
                  struct run_result *results, size_t count)
{
    g_autofree struct run_options *ready = g_memdup2(options, count * sizeof *options);
    for (size_t index = 0; index < count; index++)
        if (is_real(options[index].type))
            ready[index].prepared = library_log_open(tape, &options[index]);
    replay_runs(tape, ready, results, count);
    for (size_t index = 0; index < count; index++)
        if (is_real(options[index].type))
            library_log_close(ready[index].prepared);
}

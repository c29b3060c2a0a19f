#include "support/progress.h"

#include <glib.h>
#include <stdio.h>

enum { PATIENT_SECONDS = 10 };

struct wait_text describe_wait(int64_t start, double done, double left)
{
    struct wait_text wait = {""};
    double elapsed = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    double seconds = done > 0 ? elapsed * left / done : 0;
    if (seconds >= 2 * 3600)
        snprintf(wait.text, sizeof wait.text, "; about %.0f hours left", seconds / 3600);
    else if (seconds >= 2 * 60)
        snprintf(wait.text, sizeof wait.text, "; about %.0f minutes left", seconds / 60);
    else if (seconds >= PATIENT_SECONDS)
        snprintf(wait.text, sizeof wait.text, "; about %.0f0 seconds left", seconds / 10);
    return wait;
}

void start_pass(struct reading_progress *progress)
{
    progress->pass++;
    progress->pass_start = progress->last_told = g_get_monotonic_time();
}

void tell_reading(struct reading_progress *progress, const char *name, uint64_t position)
{
    int64_t now = g_get_monotonic_time();
    if (now - progress->last_told < PATIENT_SECONDS * G_USEC_PER_SEC || position > progress->bytes)
        return;
    progress->last_told = now;
    fprintf(
        stderr, "[pass %u, %lu%%] %s%s\n", progress->pass, 100 * position / progress->bytes, name,
        describe_wait(progress->pass_start, (double)position, (double)(progress->bytes - position))
            .text);
}

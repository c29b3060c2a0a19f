/* Tells a user who has been waiting how much longer it will be. */
#ifndef SUPPORT_PROGRESS_H
#define SUPPORT_PROGRESS_H

#include <stdint.h>

struct wait_text {
    char text[40];
};

/* Such as "; about 3 minutes left", if the rest goes at the pace so far. It is empty if that is
 * under ten seconds, or nothing is done yet. `start` is from g_get_monotonic_time. */
struct wait_text describe_wait(int64_t start, double done, double left);

/* For the passes over one file. */
struct reading_progress {
    uint64_t bytes; /* of the file */
    unsigned pass;
    int64_t pass_start, last_told;
};

/* Comes after each piece of a pass, and prints a line to stderr every ten seconds. */
void tell_reading(struct reading_progress *progress, const char *name, uint64_t position);
void start_pass(struct reading_progress *progress);

#endif

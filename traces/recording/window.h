/* The part of a run that is measured. */
#ifndef TRACES_RECORDING_WINDOW_H
#define TRACES_RECORDING_WINDOW_H

#include "traces/recorder/channel.h"

#include <glib.h>

/* A signal to heapsim, or a delay from the phase before. With neither it never comes. */
struct cue {
    int signal;
    gint64 microseconds;
};

struct window {
    struct cue ends[AFTER_WINDOW]; /* by phase */
    enum window_phase phase;
    gint64 phase_start;
};

/* Either text may be null. Bad usage ends the program. */
struct window parse_window(const char *start, const char *stop);

/* Whether it leaves out any of the run. */
bool is_window_set(const struct window *window);

/* Starts the clock, and tells the user what the window waits for. */
void enter_phase(struct window *window, enum window_phase phase);

/* For poll: -1 unless a delay ends the present phase. */
int window_milliseconds_left(const struct window *window);

/* Enters the next phase if this signal, which may be 0, or the time ends the present one. */
void advance_window(struct window *window, int signal);

#endif

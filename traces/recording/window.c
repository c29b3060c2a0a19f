#include "traces/recording/window.h"

#include "support/fail.h"
#include "support/sizes.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool is_set(struct cue cue)
{
    return cue.signal || cue.microseconds;
}

static struct cue parse_cue(const char *text, const char *option)
{
    static const int signals[] = {SIGUSR1, SIGUSR2};
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    if (!text)
        return (struct cue){0};
    const char *name = text + (g_ascii_strncasecmp(text, "SIG", 3) == 0 ? 3 : 0);
    for (size_t index = 0; index < G_N_ELEMENTS(signals); index++)
        if (g_ascii_strcasecmp(name, sigabbrev_np(signals[index])) == 0)
            return (struct cue){.signal = signals[index]};
    double amount;
    const char *unit = scan_decimal(text, &amount);
    for (size_t index = 0; unit && amount > 0 && amount < 1e9 && index < G_N_ELEMENTS(units);
         index++)
        if (g_ascii_strcasecmp(unit, units[index].name) == 0)
            return (struct cue){.microseconds = (gint64)ceil(amount * units[index].seconds * 1e6)};
    fail_usage("%s takes SIGUSR1, SIGUSR2 or a delay such as 30s, 500ms or 2m, not '%s'", option,
               text);
}

struct window parse_window(const char *start, const char *stop)
{
    return (struct window){.ends = {parse_cue(start, "--start"), parse_cue(stop, "--stop")},
                           .phase = start ? BEFORE_WINDOW : IN_WINDOW};
}

bool is_window_set(const struct window *window)
{
    return is_set(window->ends[BEFORE_WINDOW]) || is_set(window->ends[IN_WINDOW]);
}

static struct cue present_end(const struct window *window)
{
    return window->phase < AFTER_WINDOW ? window->ends[window->phase] : (struct cue){0};
}

void enter_phase(struct window *window, enum window_phase phase)
{
    static const char *const states[] = {"not measuring", "measuring", "measuring has stopped"};
    window->phase = phase;
    window->phase_start = g_get_monotonic_time();
    struct cue end = present_end(window);
    if (end.signal)
        fprintf(stderr, "heapsim: %s until: kill -%s %d\n", states[phase], sigabbrev_np(end.signal),
                getpid());
    else if (end.microseconds)
        fprintf(stderr, "heapsim: %s for %g s\n", states[phase], (double)end.microseconds / 1e6);
    else if (is_window_set(window))
        fprintf(stderr, "heapsim: %s\n", states[phase]);
}

int window_milliseconds_left(const struct window *window)
{
    gint64 delay = present_end(window).microseconds;
    gint64 left = window->phase_start + delay - g_get_monotonic_time();
    return delay ? (int)CLAMP((left + 999) / 1000, 0, G_MAXINT) : -1;
}

void advance_window(struct window *window, int signal)
{
    if (signal ? signal == present_end(window).signal : window_milliseconds_left(window) == 0)
        enter_phase(window, window->phase + 1);
}

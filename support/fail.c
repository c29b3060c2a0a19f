#include "support/fail.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

void fail_with(enum exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* Messages quote input, which must not break the line or drive the terminal. */
    for (char *letter = message; *letter; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = '?';
    fflush(stdout);
    flockfile(stderr); /* never unlocked: of several failing threads, one speaks */
    fprintf(stderr, "heapsim: %s\n", g_utf8_make_valid(message, -1));
    _exit(status);
}

#include "support/fail.h"

#include "support/printable.h"

#include <stdio.h>
#include <unistd.h>

void fail_with(enum exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    fflush(stdout);
    flockfile(stderr); /* never unlocked: of several failing threads, one speaks */
    fprintf(stderr, "heapsim: %s\n", make_printable(message)); /* it may quote input */
    _exit(status);
}

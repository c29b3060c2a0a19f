#include "support/fail.h"

#include <glib.h>
#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

enum { LINE_BYTES = 1 << 14 }; /* room for a few paths */

static thread_local struct attempt {
    jmp_buf escape;
    char *error;
} *innermost;

/* A message may quote input, and must stay one line of UTF-8. */
static void print_line(const char *text)
{
    static char line[3 * LINE_BYTES];
    char *end = line;
    while (*text) {
        gunichar letter = g_utf8_get_char_validated(text, -1);
        bool is_valid = g_unichar_validate(letter);
        end += g_unichar_to_utf8(!is_valid ? 0xfffd : g_ascii_iscntrl(*text) ? '?' : letter, end);
        text = is_valid ? g_utf8_next_char(text) : text + 1;
    }
    fprintf(stderr, "heapsim: %.*s\n", (int)(end - line), line);
}

void fail_with(enum exit_status status, const char *format, ...)
{
    char message[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (innermost) {
        g_strlcpy(innermost->error, message, ERROR_BYTES);
        longjmp(innermost->escape, 1);
    }
    fflush(stdout);
    flockfile(stderr); /* never unlocked: of several failing threads, one speaks */
    print_line(message);
    _exit(status);
}

bool attempt(void (*action)(void *context), void *context, char error[ERROR_BYTES])
{
    struct attempt *outer = innermost;
    struct attempt this; /* not zeroed: the writer library makes one for each event */
    this.error = error;
    innermost = &this;
    if (setjmp(this.escape)) {
        innermost = outer;
        return false;
    }
    action(context);
    innermost = outer;
    return true;
}

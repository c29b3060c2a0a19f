/* Other programs' text, made safe for one line of a message or of a trace. */
#ifndef SUPPORT_PRINTABLE_H
#define SUPPORT_PRINTABLE_H

#include <glib.h>

/* Bytes that are not UTF-8 become U+FFFD, and control characters '?'. The caller frees it. */
static inline char *make_printable(const char *text)
{
    char *printable = g_utf8_make_valid(text, -1);
    for (char *letter = printable; *letter; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = '?';
    return printable;
}

#endif

/* Regular expressions over bytes. GLib reports a lack of memory as a mismatch; these fail instead.
 */
#ifndef SUPPORT_PATTERNS_H
#define SUPPORT_PATTERNS_H

#include "support/fail.h"
#include "support/memory.h"

#include <errno.h>
#include <glib.h>

[[noreturn]] static inline void fail_for_pattern(const GError *error)
{
    if (errno == ENOMEM)
        fail_for_memory(1);
    fail("%s", error->message);
}

static inline GRegex *compile_pattern(const char *pattern, GRegexCompileFlags flags)
{
    GError *error = NULL;
    errno = 0;
    GRegex *regex = g_regex_new(pattern, flags | G_REGEX_RAW, 0, &error);
    if (!regex)
        fail_for_pattern(error);
    return regex;
}

static inline bool regex_matches(const GRegex *regex, const char *text)
{
    GError *error = NULL;
    errno = 0;
    bool is_match = g_regex_match_full(regex, text, -1, 0, 0, NULL, &error);
    if (error)
        fail_for_pattern(error);
    return is_match;
}

static inline bool matches(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = compile_pattern(pattern, 0);
    return regex_matches(regex, text);
}

#endif

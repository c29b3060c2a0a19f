/* Regular expressions over bytes. GLib reports a lack of memory as a mismatch; these fail instead.
 */
#ifndef SUPPORT_PATTERNS_H
#define SUPPORT_PATTERNS_H

#include "support/fail.h"

#include <glib.h>

static inline GRegex *compile_pattern(const char *pattern, GRegexCompileFlags flags)
{
    GError *error = NULL;
    GRegex *regex = g_regex_new(pattern, flags | G_REGEX_RAW, 0, &error);
    if (!regex)
        fail("%s", error->message);
    return regex;
}

static inline bool regex_matches(const GRegex *regex, const char *text)
{
    GError *error = NULL;
    bool is_match = g_regex_match_full(regex, text, -1, 0, 0, NULL, &error);
    if (error)
        fail("%s", error->message);
    return is_match;
}

static inline bool matches(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = compile_pattern(pattern, 0);
    return regex_matches(regex, text);
}

#endif

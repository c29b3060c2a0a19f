/* What the reader and the writer of text traces agree on. */
#ifndef TRACES_TEXT_SYNTAX_H
#define TRACES_TEXT_SYNTAX_H

#include "support/scan.h"
#include "traces/event.h"

#include <string.h>

/* Sites have no line of their own; their place is taken by `as`, which picks a class. */
enum { KEYWORD_AS = EVENT_SITE };

static const char keywords[EVENT_KINDS][8] = {
    [EVENT_LOAD] = "load",       [EVENT_STORE] = "store",   [EVENT_LINK] = "link",
    [EVENT_ROOT] = "root",       [EVENT_USE] = "use",       [EVENT_FORGET] = "forget",
    [EVENT_FREE] = "free",       [EVENT_NEW] = "new",       [EVENT_REALLOC] = "realloc",
    [EVENT_THREAD] = "thread",   [EVENT_WORK] = "work",     [EVENT_BEGIN] = "begin",
    [EVENT_LAYOUT] = "layout",   [KEYWORD_AS] = "as",       [EVENT_CLASS] = "class",
    [EVENT_NOTE] = "note",       [EVENT_FORK] = "fork",     [EVENT_EXIT] = "exit",
    [EVENT_WAIT] = "wait",       [EVENT_TRIM] = "trim",     [EVENT_MALLOPT] = "mallopt",
    [EVENT_DISCARD] = "discard", [EVENT_TOUCH] = "touch",   [EVENT_RELEASE] = "release",
    [EVENT_MISS] = "miss",       [EVENT_SAMPLE] = "sample", [EVENT_KERNEL] = "kernel",
    [EVENT_REFER] = "refer",
};

static const char *const strength_names[STRENGTHS] = {
    [SOFT] = "soft", [WEAK] = "weak", [FINAL] = "final", [PHANTOM] = "phantom"};

#define COUNT_NAME(name) #name,

/* The names of the counts of a `sample` or a `kernel` event, in their order, and then null. */
static inline const char *const *count_names(enum event_kind kind)
{
    static const char *const of_sample[] = {SAMPLE_COUNTS(COUNT_NAME) NULL};
    static const char *const of_kernel[] = {KERNEL_COUNTS(COUNT_NAME) NULL};
    return kind == EVENT_SAMPLE ? of_sample : of_kernel;
}

/* In a name, # starts a comment only at the start of a word, so that Class#method needs no care.
 * A word of the form \#... loses one backslash. This is true where a word needs or has one. */
static inline bool starts_hash_word(const char *name, const char *at)
{
    return (at == name || is_blank(at[-1])) && (*at == '#' || *at == '\\') &&
           at[strspn(at, "\\")] == '#';
}

#endif

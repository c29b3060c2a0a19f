#include "traces/notes.h"

#include "support/scan.h"

#include <glib.h>
#include <stdio.h>

const struct lack known_lacks[] = {
    {"pointers", "it supports only allocators under the program oracle", {"live", "reach"}},
    {"deaths",
     "no collector or oracle can replay it; Elephant Tracks must add them, each at its time",
     {"live", "reach"}},
    {"frees", "the program oracle means nothing", {"program"}},
    {"roots",
     "every living object stands in for one: last uses are unknown, and collectors' root work is "
     "overstated",
     {"live"},
     .skews_runs = true},
    {"accesses",
     "last uses are unknown, and mutator and total time mean nothing; each block counts as written "
     "when it is allocated, and misses and faults leave out any later use",
     {"live"},
     .skews_runs = true},
    {"instructions", "mutator and total time mean nothing", .skews_runs = true},
    {"addresses",
     "a free takes the newest block of its size and site: totals and peaks are exact, lifetimes "
     "and placement are not (heaptrack --raw keeps them)",
     .skews_runs = true},
    {"threads", "all calls replay as one thread's"},
    {"sites", "allocations cannot be told apart by origin"},
    {0},
};

/* The value of the next note with that key, or null. Moves `notes` past it. */
static char *next_note(const char **notes, const char *key)
{
    size_t length = strlen(key);
    while (**notes) {
        const char *line = *notes;
        const char *end = strchrnul(line, '\n');
        *notes = *end ? end + 1 : end;
        if (g_ascii_strncasecmp(line, key, length) == 0 &&
            (line + length == end || is_blank(line[length]))) {
            char *value = g_utf8_make_valid(line + length, end - line - (gssize)length);
            return g_strstrip(value);
        }
    }
    return NULL;
}

char *find_note(const char *notes, const char *key)
{
    char *last = NULL;
    for (char *value; (value = next_note(&notes, key)); last = value)
        g_free(last);
    return last;
}

bool notes_lack(const char *notes, const char *what)
{
    bool lacks = false;
    for (char *value; (value = next_note(&notes, "lacks")); g_free(value)) {
        g_auto(GStrv) words = g_strsplit_set(value, " \t,", -1);
        for (char **word = words; *word; word++)
            lacks |= g_ascii_strcasecmp(*word, what) == 0;
    }
    return lacks;
}

const struct lack *lack_that_voids(const char *notes, const char *oracle)
{
    for (const struct lack *lack = known_lacks; lack->name; lack++)
        if (g_strv_contains(lack->voided_oracles, oracle) && notes_lack(notes, lack->name))
            return lack;
    return NULL;
}

uint64_t noted_number(const char *notes, const char *key, uint64_t most)
{
    g_autofree char *value = find_note(notes, key);
    return value ? MIN(g_ascii_strtoull(value, NULL, 10), most) : 0;
}

void warn_of_lack(const char *trace_name, const struct lack *lack)
{
    fprintf(stderr, "heapsim: %s lacks %s, so %s\n", trace_name, lack->name, lack->consequence);
}

void warn_if_partial(const char *trace_name, const char *notes)
{
    g_autofree char *cause = find_note(notes, "partial");
    if (cause)
        fprintf(stderr,
                "heapsim: %s is partial (%s): its figures cover only the start of the run, and "
                "objects that the rest would use die early\n",
                trace_name, cause);
}

void warn_if_irregular(const char *trace_name, const char *notes)
{
    g_autofree char *what = find_note(notes, "irregular");
    if (what)
        fprintf(stderr, "heapsim: %s is irregular: %s\n", trace_name, what);
}

struct core_sample noted_sample(const char *notes, const char *key)
{
    enum { MOST_NOTED_LINES = 1 << 24 }; /* a replay goes through them in each pause */
    struct core_sample sample = {0};
    g_autofree char *value = find_note(notes, key);
    char *rest = value;
    for (size_t index = 0; value && index < SAMPLE_FIELDS; index++) {
        uint64_t count = g_ascii_strtoull(rest, &rest, 10);
        ((uint64_t *)&sample)[index] = MIN(count, UINT32_MAX);
    }
    sample.l2_misses = MIN(sample.l2_misses, MOST_NOTED_LINES);
    return sample;
}

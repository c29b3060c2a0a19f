/* The notes that limit what a trace can tell: `lacks WORD...`, `partial CAUSE` and `irregular
 * WHAT`. Everywhere, `notes` are a trace's notes, a line each. */
#ifndef TRACES_NOTES_H
#define TRACES_NOTES_H

#include "traces/sample.h"

struct lack {
    const char *name;
    const char *consequence;
    const char *voided_oracles[3]; /* by name. A collector needs `reach`. */
    bool skews_runs;               /* those that are still possible */
};

/* Ends with a null name. */
extern const struct lack known_lacks[];

bool notes_lack(const char *notes, const char *what);

/* Null, or the lack for which the oracle of that name means nothing. */
const struct lack *lack_that_voids(const char *notes, const char *oracle);

/* The value of the last note with that key, or null. The caller frees it. */
char *find_note(const char *notes, const char *key);

/* Its value as a number, but at most `most`; 0 if there is no such note. */
uint64_t noted_number(const char *notes, const char *key, uint64_t most);

/* Its value as the counts of a sample, in their order; all 0 if there is no such note. No count
 * exceeds 2^32. */
struct core_sample noted_sample(const char *notes, const char *key);

/* Each prints lines on stderr, if there is anything to say. */
void warn_of_lack(const char *trace_name, const struct lack *lack);
void warn_if_partial(const char *trace_name, const char *notes);
void warn_if_irregular(const char *trace_name, const char *notes);

#endif

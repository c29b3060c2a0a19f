/* The one place that turns what a trace missed into what may be claimed from it. */
#ifndef SIM_TAPE_CLAIMS_H
#define SIM_TAPE_CLAIMS_H

#include "sim/tape/tape.h"

enum figure { FIGURE_RESIDENT, FIGURE_LEAKED, FIGURE_XMX, FIGURES };

static const char *const figure_names[FIGURES] = {"resident_bytes", "leaked_bytes",
                                                  "least_xmx_bytes"};

/* Null if the trace supports the figure; else why it does not, as a sentence. */
const char *why_withheld(const struct tape *tape, enum figure figure);

/* Sentences on what the recording left out. The caller frees the list. */
char **list_cautions(const struct tape *tape);

#endif

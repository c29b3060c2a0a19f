/* Elephant Tracks 3 appends its deaths to the trace in one step, and sorts them in by time in
 * another, which users may skip. Only reading ahead tells which was done. The input may be a pipe,
 * so the lines read ahead are kept in a temporary file, and then read again from there. */
#ifndef TRACES_IMPORTERS_APPENDED_DEATHS_H
#define TRACES_IMPORTERS_APPENDED_DEATHS_H

#include "support/memory.h"
#include "traces/line_reader.h"

struct timed_death {
    uint64_t id, time;
};

struct appended_deaths {
    ARRAY(struct timed_death)
    deaths;                /* earliest first; empty unless all follow the last allocation */
    struct input original; /* set aside while the copy stands in for it */
    bool is_reading_copy;
};

/* Reads until an allocation follows a death, which in a sorted file is soon, or to the end. */
void find_appended_deaths(struct appended_deaths *search, struct input *input);

/* As next_line, starting again with the lines that the search read, if there was one. */
bool next_line_after_search(struct appended_deaths *search, struct line_reader *line);

#endif

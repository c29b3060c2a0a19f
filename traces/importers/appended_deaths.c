#include "traces/importers/appended_deaths.h"

#include "support/files.h"

#include <unistd.h>

/* `D obj thread time`. What is wrong with any other record is for the importer to say. */
static bool scan_death(char *record, struct timed_death *death)
{
    uint64_t thread;
    char *rest = record + 1;
    for (uint64_t **field = (uint64_t *[]){&death->id, &thread, &death->time, NULL}; *field && rest;
         field++)
        rest = scan_number(skip_blanks(rest), 10, *field);
    return rest;
}

static int earliest_first(const void *one, const void *other)
{
    uint64_t first = ((const struct timed_death *)one)->time;
    uint64_t second = ((const struct timed_death *)other)->time;
    return (first > second) - (first < second);
}

/* Returns false once the record shows that the deaths are to be taken where they stand. */
static bool collect_death(struct appended_deaths *search, char *record)
{
    struct timed_death death;
    if (*record != 'D')
        return !search->deaths.count || (*record != 'N' && *record != 'A');
    if (!scan_death(record, &death))
        return false;
    array_push(search->deaths, death);
    return true;
}

void find_appended_deaths(struct appended_deaths *search, struct input *input)
{
    struct output copy = output_open_scratch();
    bool may_be_appended = true;
    for (char *line; may_be_appended && (line = input_line(input));) {
        output_write(&copy, line, strlen(line));
        if (!input->ends_inside_line)
            output_write(&copy, "\n", 1);
        may_be_appended = collect_death(search, skip_blanks(line));
    }
    if (!may_be_appended)
        search->deaths.count = 0;
    if (search->deaths.count)
        qsort(search->deaths.items, search->deaths.count, sizeof(struct timed_death),
              earliest_first);

    int descriptor = dup(fileno(copy.stream));
    output_commit(&copy);
    lseek(descriptor, 0, SEEK_SET);
    search->original = *input;
    search->is_reading_copy = true;
    *input = input_attach(descriptor, input->name);
}

bool next_line_after_search(struct appended_deaths *search, struct line_reader *line)
{
    if (next_line(line))
        return true;
    if (!search->is_reading_copy)
        return false;
    input_close(line->input);
    *line->input = search->original;
    search->is_reading_copy = false;
    return next_line(line);
}

/* Tells the two versions of Elephant Tracks apart. They use the same letters, and a file read as
 * the wrong one would have plausible sizes and a wrong graph, so nothing is guessed. */
#include "support/fail.h"
#include "traces/importers/formats.h"
#include "traces/importers/importer.h"

/* A letter in a field, a record that 3 does not have, or one of another length. */
#define ONLY_IN_1                                                                                  \
    "^([A-Z]\\s[^#]*[A-Za-z]|[IPVRC]\\s|(D(\\s+\\d+){2}|E(\\s+\\d+){3}|U(\\s+\\d+){5})$)"
#define ONLY_IN_3 "^(W\\s|(D(\\s+\\d+){3}|E(\\s+\\d+){2})$)"
#define ADVICE "convert it with 'heapsim import --format et1' or '--format et3'"

/* Its number, or 0. */
static int find_line(char **lines, const char *pattern)
{
    g_autoptr(GRegex) regex = compile_pattern(pattern, 0);
    for (int index = 0; lines[index]; index++)
        if (regex_matches(regex, lines[index]))
            return index + 1;
    return 0;
}

/* 0 if the file is not Elephant Tracks' at all. */
static int version_of(struct input *input, const char *first_line)
{
    if (!matches("^[NAIPVUDMEWXTHRC]\\s+[[:xdigit:]]", first_line))
        return 0;
    g_auto(GStrv) lines = input_preview(input);
    int first = find_line(lines, ONLY_IN_1);
    int third = find_line(lines, ONLY_IN_3);
    if (first && third)
        fail("%s: is ambiguous: line %d fits only Elephant Tracks 1, and line %d only 3; " ADVICE,
             input->name, first, third);
    if (!first && !third)
        fail(
            "%s: is ambiguous: its first records fit both Elephant Tracks 1, which is hexadecimal, "
            "and 3, which is decimal; " ADVICE,
            input->name);
    return first ? 1 : 3;
}

bool claims_et1(struct input *input, const char *first_line)
{
    return version_of(input, first_line) == 1;
}

bool claims_et3(struct input *input, const char *first_line)
{
    return version_of(input, first_line) == 3;
}

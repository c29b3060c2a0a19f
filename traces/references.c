#include "traces/references.h"

#include "support/scan.h"

#include <string.h>

enum { MAX_REFERENCE_BYTES = 1 << 16 };

static inline __attribute__((always_inline)) char *
take_number(struct input *input, char *text, unsigned base, uint64_t *value, const char *role)
{
    char *end = scan_number(skip_blanks(text), base, value);
    if (!end || !(at_word_end(end) || *end == ','))
        input_fail_at_line(input, "expected %s at '%.40s'", role, skip_blanks(text));
    return skip_blanks(end);
}

/* " L 04a3c040,8". A modify is one reference, as it is to Cachegrind. */
static void take_lackey(struct input *input, char *text, struct reference *reference)
{
    text = take_number(input, text, 16, &reference->address, "a hexadecimal address");
    if (*text != ',')
        input_fail_at_line(input, "expected ADDRESS,SIZE as Lackey prints it");
    text = take_number(input, text + 1, 10, &reference->bytes, "a size");
    if (!at_line_end(text))
        input_fail_at_line(input, "unexpected '%.40s' after the size", text);
}

/* "0 4a3c040", after which anything is a comment, or the extended "r 4a3c040 8". */
static void take_din(struct input *input, char *text, bool has_size, struct reference *reference)
{
    text = take_number(input, text, 16, &reference->address, "a hexadecimal address");
    reference->bytes = 1;
    if (has_size)
        take_number(input, text, 16, &reference->bytes, "a hexadecimal size");
}

static bool is_valgrind_message(const char *line)
{
    return (line[0] == '=' || line[0] == '-' || line[0] == '*') && line[1] == line[0];
}

/* Returns whether the line concerns the data caches. */
static inline bool parse_line(struct input *input, char *line, struct reference *reference)
{
    switch (is_blank(line[1]) ? line[0] | 0x20 : 0) {
    case 'l':
    case 's':
        take_lackey(input, line + 1, reference);
        return true;
    case 'm':
        if (strchr(line, ','))
            take_lackey(input, line + 1, reference);
        else
            take_din(input, line + 1, true, reference);
        return true;
    case '0':
    case '1':
    case '3':
    case 'r':
    case 'w':
        take_din(input, line + 1, line[0] > '9', reference);
        return true;
    case 'i':
    case '2':
        return false;
    case '4':
    case '5':
        take_din(input, line + 1, false, reference);
        reference->kind = line[0] == '4' ? REFERENCE_FLUSH : REFERENCE_DROP_LINE;
        return true;
    case 'v': /* Dinero IV drops one line whatever the size, or with a size of 0, all */
        take_din(input, line + 1, true, reference);
        reference->kind = reference->bytes ? REFERENCE_DROP_LINE : REFERENCE_DROP_ALL;
        reference->bytes = 1;
        return true;
    case 'c': /* a copy-back leaves every line in place */
        take_din(input, line + 1, true, reference);
        return false;
    default:
        if (!is_valgrind_message(line) && strncmp(line, "SB ", 3) != 0)
            input_fail_at_line(input, "'%.40s' is neither Lackey output nor a din record", line);
        return false;
    }
}

size_t read_references(struct input *input, struct reference *references, size_t most)
{
    size_t count = 0;
    for (char *line; count < most && (line = input_line(input));) {
        struct reference *reference = &references[count];
        reference->kind = REFERENCE_DATA;
        line = skip_blanks(line);
        if (at_line_end(line) || !parse_line(input, line, reference))
            continue;
        if (reference->bytes - 1 >= MAX_REFERENCE_BYTES ||
            reference->bytes - 1 > UINT64_MAX - reference->address)
            input_fail_at_line(input, "a reference has 1 to %d bytes, all within 64-bit addresses",
                               MAX_REFERENCE_BYTES);
        count++;
    }
    return count;
}

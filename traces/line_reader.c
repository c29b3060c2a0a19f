#include "traces/line_reader.h"

static void reject_line(void *input, char *cause)
{
    input_fail_at_line(input, "%s", cause);
}

struct line_reader line_reader_start(struct input *input, event_consumer *consume, void *context)
{
    return (struct line_reader){.input = input,
                                .builder = {.rules = trace_rules_start(),
                                            .consume = consume,
                                            .context = context,
                                            .reject = reject_line,
                                            .origin = input}};
}

void refuse_number(const struct line_reader *line, unsigned base, const char *role)
{
    if (at_line_end(line->rest))
        refuse(line, "%s is missing", role);
    refuse(line, "%s is '%.*s', not a %s number of at most 64 bits", role,
           quoted_length(line->rest), line->rest, base == 10 ? "decimal or 0x" : "hexadecimal");
}

#include "sim/applicability.h"

#include "support/fail.h"

char *why_not_applicable(const struct tape *tape, const struct manager_type *type,
                         enum oracle oracle)
{
    (void)tape, (void)oracle;
    return type->missing ? type->missing(type) : NULL;
}

void require_applicable(const struct tape *tape, const struct manager_type *type,
                        enum oracle oracle)
{
    char *reason = why_not_applicable(tape, type, oracle);
    if (reason)
        fail("%s", reason);
}

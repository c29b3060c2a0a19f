/* Assertions that cost nothing unless the build defines CHECK_INVARIANTS, as the tests' does. */
#ifndef SUPPORT_INVARIANT_H
#define SUPPORT_INVARIANT_H

#ifdef CHECK_INVARIANTS
#include <stdio.h>
#include <stdlib.h>

[[noreturn]] static inline void invariant_broken(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, condition);
    abort();
}

/* The condition must change nothing, so a manager reads its arena there with peeks, not loads. */
#define invariant(condition)                                                                       \
    ((condition) ? (void)0 : invariant_broken(__FILE__, __LINE__, #condition))
#else
#define invariant(condition) ((void)(0 && (condition)))
#endif

#endif

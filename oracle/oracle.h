/* The three placements of free. docs/oracles.md defines them. */
#ifndef ORACLE_ORACLE_H
#define ORACLE_ORACLE_H

#include <stdint.h>

enum oracle { ORACLE_LIVE, ORACLE_REACH, ORACLE_PROGRAM, ORACLE_COUNT };

static const char *const oracle_names[ORACLE_COUNT] = {"live", "reach", "program"};

/* A death time past every clock. */
#define NEVER UINT32_MAX

enum { LARGEST_COPIED_BYTES = 8 << 10 };

/* Whether a realloc is between sizes so large that a manager would add or drop pages, and not need
 * room for two copies. */
static inline bool is_resize(uint64_t old_bytes, uint64_t bytes)
{
    return old_bytes > LARGEST_COPIED_BYTES && bytes > LARGEST_COPIED_BYTES;
}

#endif

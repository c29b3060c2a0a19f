/* The three placements of free. docs/oracles.md defines them. */
#ifndef ORACLE_ORACLE_H
#define ORACLE_ORACLE_H

#include <stdint.h>

enum oracle { ORACLE_LIVE, ORACLE_REACH, ORACLE_PROGRAM, ORACLE_COUNT };

static const char *const oracle_names[ORACLE_COUNT] = {"live", "reach", "program"};

/* A death time past every clock. */
#define NEVER UINT32_MAX

#endif

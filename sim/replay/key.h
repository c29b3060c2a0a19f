/* Names for what is stored of a run: points, minimum heaps and real libraries' logs. */
#ifndef SIM_REPLAY_KEY_H
#define SIM_REPLAY_KEY_H

#include "sim/interface/manager.h"
#include "sim/tape/tape.h"

/* A hash of all that the result depends on, so a stale one is never found: this build, the trace,
 * the manager and its library, the machine unless that is null, and what the caller adds. The
 * caller frees it. */
char *run_key(const struct tape *tape, const struct manager_type *type,
              const struct machine_spec *machine, const char *details);

#endif

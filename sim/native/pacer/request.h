/* What a native copy tells the pacer, a Valgrind tool, before it replays. */
#ifndef SIM_NATIVE_PACER_REQUEST_H
#define SIM_NATIVE_PACER_REQUEST_H

#include <valgrind/valgrind.h>

/* Its arguments: where the managers' code starts and ends, and the functions that start and end a
 * pause. */
enum { REQUEST_PACE = VG_USERREQ_TOOL_BASE('H', 'P') };

#endif

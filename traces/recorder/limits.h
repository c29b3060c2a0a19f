/* The program's resource limits. Valgrind fixes the limit on open files when it starts, and refuses
 * to change its hard part. So the launcher starts it with the most there can be, and the limit that
 * the program sees is kept here. */
#ifndef TRACES_RECORDER_LIMITS_H
#define TRACES_RECORDER_LIMITS_H

#include "traces/recorder/system.h"

#include <libvex_guest_amd64.h>

extern struct vki_rlimit file_limits;

/* Makes Valgrind enforce `file_limits`. */
void apply_file_limits(void);

/* Runs just before a system call. Returns 1 if it has answered in the kernel's place. */
ULong answer_limit_call(VexGuestAMD64State *registers);

#endif

/* Ctrl-C and its like, held back while there is something to stop or to finish first. */
#ifndef SUPPORT_INTERRUPTIONS_H
#define SUPPORT_INTERRUPTIONS_H

#include <sys/types.h>

/* `child`, unless it is 0, gets each signal too. Signals that were ignored stay so. */
void defer_interruptions(pid_t child);

bool is_interrupted(void);

/* Ends the program by the signal that came meanwhile, if one did. */
void allow_interruptions(void);

#endif

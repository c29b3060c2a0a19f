/* The objects that were made before recording began. Those that the roots reach form the starting
 * heap. Any other enters the trace if the program comes upon it, as it can through a weak
 * reference or the table of interned strings. */
#ifndef TRACES_RECORDER_JAVA_SURVIVORS_H
#define TRACES_RECORDER_JAVA_SURVIVORS_H

#include "traces/recorder/system.h"

/* Notes where each object starts. The VM must be stopped, with its heap walkable. */
void survey_heap(void);

/* Queues the old object that holds this address, if there is one and the trace lacks it. */
void nominate_survivor(Addr address);

/* Emits the queued objects and all that they reach, oldest first. Returns their bytes. */
SizeT adopt_survivors(void);

#endif

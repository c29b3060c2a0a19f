/* The VM's collectors keep whatever an interpreted frame has in a local, even one that the method
 * never reads again. Reloads cannot show those, so the frames are sampled. */
#ifndef TRACES_RECORDER_JAVA_FRAMES_H
#define TRACES_RECORDER_JAVA_FRAMES_H

#include "traces/recorder/system.h"

/* Emits a use of each object in a local of the running thread's interpreted callers. Returns false
 * if they cannot be found just now. */
bool use_interpreted_locals(void);

#endif

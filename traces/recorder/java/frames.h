/* The VM's collectors keep whatever an interpreted frame has in a local, even one that the method
 * never reads again. Reloads cannot show those, so the frames are sampled. */
#ifndef TRACES_RECORDER_JAVA_FRAMES_H
#define TRACES_RECORDER_JAVA_FRAMES_H

#include "traces/recorder/system.h"

/* The frames are sampled each time that their thread has allocated so much. */
enum { SAMPLE_BYTES = 64 << 10 };

/* Each notes the objects in the locals of the running thread's interpreted frames. The first
 * returns false if those cannot be found just now. The second is for a thread that has called the
 * VM, and takes the VM's record of it. */
bool sample_frames(void);
void sample_calling_frames(Addr thread);

/* Emits a use of each object noted since the last call. The log must have been translated. */
void use_sampled_locals(void);

#endif

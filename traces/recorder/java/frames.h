/* The VM's collectors keep whatever an interpreted frame has in a local, even one that the method
 * never reads again. Reloads cannot show those, so the frames are sampled. */
#ifndef TRACES_RECORDER_JAVA_FRAMES_H
#define TRACES_RECORDER_JAVA_FRAMES_H

#include "traces/recorder/java/vm.h"

/* A thread's frames are sampled once so much has been allocated since the last time. It is less
 * than a buffer, so that each new one brings a sample. */
enum { SAMPLE_BYTES = 48 << 10 };

/* Notes the objects in the locals of a thread's interpreted frames, and takes the VM's record of
 * it. Returns false unless the thread has left Java code, for the VM's or a native method's. */
bool sample_frames(Addr thread, struct range stack);

/* Emits a use of each object noted since the last call. The log must have been translated. */
void use_sampled_locals(void);

#endif

/* The heap at the two ends of a trace. A full collection has just run at each, so whatever is in
 * the heap is alive. */
#ifndef TRACES_RECORDER_JAVA_SURVIVORS_H
#define TRACES_RECORDER_JAVA_SURVIVORS_H

/* Emits every object, and the classes as roots. The VM must be stopped, with its heap walkable. */
void adopt_starting_heap(void);

/* Emits as roots the classes, and whatever else the VM and its threads must be holding. */
void hold_last_survivors(void);

#endif

/* Measures the memory, and the accesses, that the trace leaves out. */
#ifndef TRACES_RECORDER_UNSEEN_H
#define TRACES_RECORDER_UNSEEN_H

/* Call before memory is unmapped, which is when a peak ends. */
void sample_unseen_memory(void);

void emit_unseen_notes(void);

#endif

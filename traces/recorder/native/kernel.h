/* What a native program's system calls do to its memory, its threads and its clock. */
#ifndef TRACES_RECORDER_NATIVE_KERNEL_H
#define TRACES_RECORDER_NATIVE_KERNEL_H

/* Tells Valgrind what this needs, before the options are read. */
void kernel_configure(void);

#endif

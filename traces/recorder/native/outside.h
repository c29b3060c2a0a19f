/* The pages outside the heap: code, statics, stacks and the program's own mappings.
 *
 * It follows the kernel's rules for what is resident. In the trace the pages are numbered as they
 * become so, which hides their addresses. Each is reported once in every epoch in which it is used,
 * so the order of their uses is right to within an epoch. */
#ifndef TRACES_RECORDER_NATIVE_OUTSIDE_H
#define TRACES_RECORDER_NATIVE_OUTSIDE_H

#include "traces/recorder/instrument.h"

extern const struct page_watch outside_watch;

void outside_open(void);

/* Both ignore addresses that the program has not mapped. */
void read_outside(Addr start, SizeT bytes);
void write_outside(Addr start, SizeT bytes);

/* For an access of the program's own, after one of those. Emits a miss unless the line is recent.
 */
void use_line_outside(Addr address);

/* For pages that the kernel says are resident. */
void adopt_outside(Addr start, SizeT bytes);

/* Emits the uses so far, and ends the epoch if it is over. Call with the log drained. */
void report_outside(void);

void release_outside(Addr start, SizeT bytes);
void move_outside(Addr from, Addr to, SizeT bytes);

/* The kernel leaves a forked child to map its files' pages again. */
void release_file_pages(void);

/* Marks a page on which calls are made, though it is no thread's own stack. */
void note_frames_outside(Addr address);
bool holds_frames_outside(Addr address);

#endif

/* Walks a Java thread's stack as it allocates, and names sites: "CLASS at FRAME < FRAME...",
 * innermost first. A stack ends at the third frame of the program's own, or at MOST_FRAMES. */
#ifndef TRACES_RECORDER_JAVA_STACKS_H
#define TRACES_RECORDER_JAVA_STACKS_H

#include "traces/recorder/java/methods.h"
#include "traces/recorder/java/shapes.h"

/* Equal stacks have equal numbers. */
typedef uint32_t stack_number;

enum { UNKNOWN_STACK, BEFORE_BEGIN };

void stacks_open(void);

/* For a thread in generated code. `bytecode_pointer` matters only in the interpreter. */
stack_number walk_stack(Addr instruction, Addr stack_pointer, Addr frame_pointer,
                        Addr bytecode_pointer);

/* For a thread that has called the VM; `thread` is the VM's record of it. */
stack_number walk_calling_stack(Addr thread);

/* Declares the site to the trace, the first time. */
uint32_t site_of(stack_number stack, const struct shape *shape);

#endif

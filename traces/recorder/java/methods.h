/* Says which Java methods and lines a place in the VM's generated code stands for. */
#ifndef TRACES_RECORDER_JAVA_METHODS_H
#define TRACES_RECORDER_JAVA_METHODS_H

#include "traces/recorder/java/vm.h"

enum { MOST_FRAMES = 12, FRAME_TEXT_BYTES = 600 };

struct frame {
    Addr method;
    Int bytecode; /* its index, or -1 if that is not known */
};

struct compiled_place {
    SizeT frame_bytes; /* 0 if the stack cannot be followed further */
    UInt count;
    struct frame frames[MOST_FRAMES]; /* the inlined ones first */
};

void methods_open(void);

bool in_generated_code(Addr instruction);

/* The call that returns to this instruction, or else the first after it. */
void describe_compiled_place(Addr instruction, struct compiled_place *place);

struct frame interpreted_frame(Addr method, Addr bytecode_pointer);

enum owner { PROGRAM_CODE, JDK_CODE, HIDDEN_CODE };

/* Writes "CLASS.METHOD (FILE:LINE)", with square brackets for the JDK's own code. */
enum owner describe_frame(struct frame frame, HChar text[FRAME_TEXT_BYTES]);

#endif

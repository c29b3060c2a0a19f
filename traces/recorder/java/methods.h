/* Says which Java methods and lines a place in the VM's generated code stands for. */
#ifndef TRACES_RECORDER_JAVA_METHODS_H
#define TRACES_RECORDER_JAVA_METHODS_H

#include "traces/recorder/java/locals.h"
#include "traces/recorder/java/vm.h"

enum { MOST_FRAMES = 12, FRAME_TEXT_BYTES = 600 };

/* Words from an interpreted frame's frame pointer. The locals lie above its return address. */
enum {
    RETURN_SLOT = 1,
    CALLER_STACK_SLOT = -1,
    METHOD_SLOT = -3,
    LOCALS_SLOT = -7,
    BYTECODE_SLOT = -8
};

struct frame {
    Addr method;
    Int bytecode; /* its index, or -1 if that is not known */
};

struct compiled_place {
    SizeT frame_bytes; /* 0 if the stack cannot be followed further */
    UInt count;
    struct frame frames[MOST_FRAMES]; /* the inlined ones first */
};

/* Where a frame of the machine's is. */
struct place {
    Addr instruction;
    const Addr *top, *frame;
};

/* The Java frame that an anchor leads to, or one with a null `top`. */
static inline struct place anchored_place(Addr anchor)
{
    const Addr *top = FIELD(const Addr *, anchor, vm.last_stack_pointer);
    Addr instruction = FIELD(Addr, anchor, vm.last_instruction);
    return (struct place){instruction || !top ? instruction : top[-1], top,
                          FIELD(const Addr *, anchor, vm.last_frame_pointer)};
}

void methods_open(void);

bool in_generated_code(Addr instruction);

/* 0 if the stack cannot be followed past the code that has this instruction. */
SizeT compiled_frame_words(Addr instruction);

/* The call that returns to this instruction, or else the first after it. */
void describe_compiled_place(Addr instruction, struct compiled_place *place);

struct frame interpreted_frame(Addr method, Addr bytecode_pointer);

/* All count in a native method, which has no bytecodes. */
local_set reference_locals(Addr method, Addr bytecode_pointer);

enum owner { PROGRAM_CODE, JDK_CODE, HIDDEN_CODE };

/* Writes "CLASS.METHOD (FILE:LINE)", with square brackets for the JDK's own code. */
enum owner describe_frame(struct frame frame, HChar text[FRAME_TEXT_BYTES]);

#endif

/* Says which locals of an interpreted frame the VM's collectors take for references: those that
 * hold one on every path to the present bytecode. So what a loop's body left in a local is let go
 * as the next round starts, although it is still in the frame. */
#ifndef TRACES_RECORDER_JAVA_LOCALS_H
#define TRACES_RECORDER_JAVA_LOCALS_H

#include "traces/recorder/system.h"

/* A bit for each of the first locals. Those beyond always count. */
typedef uint64_t local_set;
enum { LOCALS_IN_SET = 64 };
#define ALL_LOCALS UINT64_MAX

/* Returns a set for each byte of the code, which is kept for good. Where the paths are not
 * followed, as in a handler of exceptions, a set has too many. */
const local_set *find_reference_locals(const UChar *code, Int bytes, UInt parameter_words);

#endif

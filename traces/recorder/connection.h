/* The tool's end of the socket to heapsim. */
#ifndef TRACES_RECORDER_CONNECTION_H
#define TRACES_RECORDER_CONNECTION_H

#include "traces/recorder/channel.h"
#include "traces/recorder/system.h"

enum { NO_DESCRIPTOR = -1 };

struct answer {
    const HChar *text; /* it lasts until the next message */
    Int descriptor;    /* hidden from the program, or NO_DESCRIPTOR */
};

/* Closes the socket in use, and takes this one. */
void connect_through(Int descriptor);

/* Later messages go nowhere, but the socket stays open, by which heapsim knows that the process
 * lives. */
void fall_silent(void);

Int connection_descriptor(void);

/* Sends a message, and then waits until at most `most_unanswered` are without their answers. */
struct answer send_message(enum message_kind kind, uint64_t number, const HChar *text,
                           UInt most_unanswered);

static inline struct answer ask(enum message_kind kind)
{
    return send_message(kind, 0, "", 0);
}

#endif

/* How a recorder hands its events to heapsim. Both map one ring of blocks, so nothing is copied.
 * The recorder announces each full block on a socket, and heapsim answers with one byte when it has
 * done with it. The last message before the socket closes says how the recording ended. */
#ifndef TRACES_RECORDER_CHANNEL_H
#define TRACES_RECORDER_CHANNEL_H

#include "traces/encoding.h"

#define RING_OPTION "--ring-fd"
#define SOCKET_OPTION "--socket-fd"
#define WEAKEN_OPTION "--weaken-soft-references"

enum { MAX_THREADS = 2048, RING_BLOCKS = 3, MESSAGE_TEXT_BYTES = 4000 };

struct ring {
    uint64_t blocks[RING_BLOCKS][BLOCK_WORDS];
};

enum message_kind {
    MESSAGE_BLOCK,    /* the next block of the ring holds `words` words */
    MESSAGE_WARNING,  /* `text` is for the user */
    MESSAGE_FAILED,   /* `text` says why there is no trace, unless another message follows */
    MESSAGE_RESUMED,  /* withdraws the failure */
    MESSAGE_COMPLETE, /* the trace is whole */
};

struct message {
    enum message_kind kind;
    uint32_t words;
    char text[MESSAGE_TEXT_BYTES];
};

#endif

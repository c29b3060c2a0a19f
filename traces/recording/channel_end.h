/* heapsim's end of the channel to one recorded process; see traces/recorder/channel.h. */
#ifndef TRACES_RECORDING_CHANNEL_END_H
#define TRACES_RECORDING_CHANNEL_END_H

#include "traces/recording/choice.h"

struct channel_end {
    int socket;
    GPid process; /* 0 until it has said */
    bool is_first_process;
    bool is_signalled;       /* the user's last interruption has reached it */
    struct program_run *run; /* null before its first program, and after the window */
    struct ring *ring;       /* null until that program's tool starts */
    uint64_t blocks;
};

/* Adds a channel to the list, and returns the descriptor of its other end. */
int open_channel(GPtrArray *channels);

/* Reads one message and answers it. If the process has gone, removes the channel instead. */
void serve_channel(struct channel_end *channel, GPtrArray *channels, struct choice *choice,
                   enum window_phase phase);

/* Brings the ring's phase and the run's bytes up to date. */
void update_channel(struct channel_end *channel, enum window_phase phase);

#endif

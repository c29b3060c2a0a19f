#include "traces/recording/channel_end.h"

#include "support/fail.h"
#include "traces/recording/code_names.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { NO_DESCRIPTOR = -1 };

static int checked(int result, const char *action)
{
    if (result < 0)
        fail("cannot %s for the recorder: %s", action, g_strerror(errno));
    return result;
}

int open_channel(GPtrArray *channels)
{
    int sockets[2];
    checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), "open a socket");
    struct channel_end channel = {.socket = sockets[0], .is_first_process = !channels->len};
    g_ptr_array_add(channels, g_memdup2(&channel, sizeof channel));
    return sockets[1];
}

void update_channel(struct channel_end *channel, enum window_phase phase)
{
    if (!channel->ring)
        return;
    channel->ring->phase = phase;
    channel->run->allocated_bytes = channel->ring->allocated_bytes;
}

static void end_run(struct channel_end *channel, struct choice *choice, enum window_phase phase)
{
    update_channel(channel, phase);
    if (channel->ring)
        munmap(g_steal_pointer(&channel->ring), sizeof(struct ring));
    if (channel->run)
        offer_run(choice, g_steal_pointer(&channel->run));
}

static void start_run(struct channel_end *channel, const char *notes)
{
    channel->run = g_new(struct program_run, 1);
    *channel->run = (struct program_run){.notes = g_strdup(notes),
                                         .ending = MESSAGE_RESUMED,
                                         .is_first_process = channel->is_first_process};
    channel->blocks = 0;
}

static int open_ring(struct channel_end *channel, const char *trace_path)
{
    int memory = checked(memfd_create("heapsim", MFD_CLOEXEC), "share memory");
    checked(ftruncate(memory, sizeof(struct ring)), "share memory");
    channel->ring = mmap(NULL, sizeof(struct ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    checked(channel->ring == MAP_FAILED ? -1 : 0, "map memory");
    if (!channel->run->spool)
        channel->run->spool = spool_start(trace_path, NULL);
    return memory;
}

static int open_child(const struct channel_end *parent, GPtrArray *channels, const char *trace_path)
{
    int socket = open_channel(channels);
    struct channel_end *child = channels->pdata[channels->len - 1];
    start_run(child, parent->run->notes);
    child->run->spool = spool_start(trace_path, parent->run->spool);
    return socket;
}

/* Replaces the question with the answer. */
static void answer_name(struct message *message)
{
    g_auto(GStrv) lines = g_strsplit(message->text, "\n", 3);
    g_autofree char *name = name_code(lines[2], *lines[1] == '1', message->number, lines[0]);
    g_strlcpy(message->text, name, sizeof message->text);
}

/* The descriptor is closed here, once it is on its way. */
static void send_answer(const struct channel_end *channel, struct message *message, int descriptor)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof descriptor)];
    } control = {{CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    struct iovec part = {message, MESSAGE_HEADER_BYTES + strlen(message->text) + 1};
    sendmsg(channel->socket,
            &(struct msghdr){.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = descriptor == NO_DESCRIPTOR ? 0 : sizeof control},
            MSG_NOSIGNAL);
    if (descriptor != NO_DESCRIPTOR)
        close(descriptor);
}

/* The socket reports a reset, once, if the process ends with answers unread. */
static bool next_message(const struct channel_end *channel, struct message *message)
{
    ssize_t bytes;
    do
        bytes = read(channel->socket, message, sizeof *message);
    while (bytes < 0 && errno == ECONNRESET);
    return bytes > 0;
}

static void note_ending(struct program_run *run, const struct message *message)
{
    run->ending = message->kind;
    g_free(run->reason);
    run->reason = *message->text ? g_strdup(message->text) : NULL;
}

void serve_channel(struct channel_end *channel, GPtrArray *channels, struct choice *choice,
                   enum window_phase phase)
{
    struct message message;
    int descriptor = NO_DESCRIPTOR;
    if (!next_message(channel, &message)) {
        end_run(channel, choice, phase);
        close(channel->socket);
        g_ptr_array_remove(channels, channel);
        return;
    }
    switch (message.kind) {
    case MESSAGE_PROGRAM:
        end_run(channel, choice, phase);
        start_run(channel, message.text);
        break;
    case MESSAGE_OPEN:
        channel->process = (GPid)message.number;
        descriptor = open_ring(channel, choice->trace_path);
        update_channel(channel, phase);
        break;
    case MESSAGE_FORK:
        descriptor = open_child(channel, channels, choice->trace_path);
        break;
    case MESSAGE_BLOCK:
        spool_add_block(channel->run->spool, channel->ring->blocks[channel->blocks++ % RING_BLOCKS],
                        message.number);
        break;
    case MESSAGE_CLOSE:
        end_run(channel, choice, phase);
        break;
    case MESSAGE_NAME:
        answer_name(&message);
        break;
    case MESSAGE_WARNING:
        fprintf(stderr, "heapsim: %s\n", message.text);
        break;
    default:
        note_ending(channel->run, &message);
        message.number = !is_indispensable(choice, channel->run);
    }
    send_answer(channel, &message, descriptor);
}

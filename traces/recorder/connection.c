#include "traces/recorder/connection.h"

#include "traces/recorder/emit.h"

static Int socket = NO_DESCRIPTOR;
static bool is_silent;
static UInt unanswered;
static struct message message;

void connect_through(Int descriptor)
{
    if (socket != NO_DESCRIPTOR)
        VG_(close)(socket);
    socket = descriptor;
    unanswered = 0;
}

void fall_silent(void)
{
    ask(MESSAGE_CLOSE);
    is_silent = true;
}

Int connection_descriptor(void)
{
    return socket;
}

/* A program whose recording is lost must not run on at a fraction of its speed. */
static void transfer(UWord call, struct vki_msghdr *header, UWord flags)
{
    SysRes result;
    do
        result = system_call(call, socket, (UWord)header, flags, 0);
    while (sr_isError(result) && sr_Err(result) == VKI_EINTR);
    if (sr_isError(result) || !sr_Res(result))
        VG_(exit)(1);
}

static struct answer receive_answer(void)
{
    struct {
        struct vki_cmsghdr header;
        Int descriptor;
    } control = {.descriptor = NO_DESCRIPTOR};
    transfer(__NR_recvmsg,
             &(struct vki_msghdr){.msg_iov = &(struct vki_iovec){&message, sizeof message},
                                  .msg_iovlen = 1,
                                  .msg_control = &control,
                                  .msg_controllen = sizeof control},
             0);
    bool carries = control.descriptor != NO_DESCRIPTOR;
    return (struct answer){message.text,
                           carries ? hide_descriptor(control.descriptor) : NO_DESCRIPTOR};
}

struct answer send_message(enum message_kind kind, uint64_t number, const HChar *text,
                           UInt most_unanswered)
{
    struct answer answer = {"", NO_DESCRIPTOR};
    if (is_silent)
        return answer;
    message.kind = kind;
    message.number = number;
    SizeT length = SMALLER(VG_(strlen)(text), sizeof message.text - 1);
    VG_(memcpy)(message.text, text, length);
    message.text[length] = '\0';
    struct vki_iovec part = {&message, MESSAGE_HEADER_BYTES + length + 1};
    transfer(__NR_sendmsg, &(struct vki_msghdr){.msg_iov = &part, .msg_iovlen = 1},
             VKI_MSG_NOSIGNAL);
    for (unanswered++; unanswered > most_unanswered; unanswered--)
        answer = receive_answer();
    return answer;
}

void tell(enum message_kind kind, const HChar *format, ...)
{
    HChar text[MESSAGE_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    VG_(vsnprintf)(text, sizeof text, format, arguments);
    va_end(arguments);
    send_message(kind, 0, text, 0);
}

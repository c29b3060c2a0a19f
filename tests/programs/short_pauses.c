/* Preloaded, it notes in the file that PAUSES names each poll that only passes time, and makes it a
 * hundredth as long. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    if (!nfds) {
        FILE *log = fopen(getenv("PAUSES"), "a");
        fprintf(log, "%d\n", timeout);
        fclose(log);
        timeout /= 100;
    }
    return (int)syscall(SYS_poll, fds, nfds, timeout);
}

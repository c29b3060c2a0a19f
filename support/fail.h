/* The one way to report an error. It ends the program with a line on stderr and the documented exit
 * status, unless the thread is inside `attempt`. */
#ifndef SUPPORT_FAIL_H
#define SUPPORT_FAIL_H

enum exit_status {
    STATUS_DONE,
    STATUS_FAILURE,
    STATUS_USAGE,
    STATUS_HEAP_TOO_SMALL,
    STATUS_OVER_LIMIT
};

enum { ERROR_BYTES = 1024 };

/* It allocates nothing, so it can report a lack of memory. */
[[noreturn]] void fail_with(enum exit_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#define fail(...) fail_with(STATUS_FAILURE, __VA_ARGS__)
#define fail_usage(...) fail_with(STATUS_USAGE, __VA_ARGS__)

/* Calls the action. If that fails, returns false with the message in `error`. What the action held
 * only in local variables is lost. */
bool attempt(void (*action)(void *context), void *context, char error[ERROR_BYTES]);

#endif

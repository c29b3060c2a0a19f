/* Fatal errors: one line on stderr, and the documented exit status. */
#ifndef SUPPORT_FAIL_H
#define SUPPORT_FAIL_H

enum exit_status { STATUS_DONE, STATUS_FAILURE, STATUS_USAGE, STATUS_HEAP_TOO_SMALL };

_Noreturn void fail_with(enum exit_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#define fail(...) fail_with(STATUS_FAILURE, __VA_ARGS__)
#define fail_usage(...) fail_with(STATUS_USAGE, __VA_ARGS__)

#endif

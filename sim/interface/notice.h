/* What the program does, besides allocating and freeing, that an allocator can notice. */
#ifndef SIM_INTERFACE_NOTICE_H
#define SIM_INTERFACE_NOTICE_H

/* Beside each, the value that comes with it. */
enum notice {
    NOTICE_WORKED,  /* the program's instructions since it started */
    NOTICE_WAITED,  /* the nanoseconds for which it has waited since then */
    NOTICE_THREAD,  /* the trace's number for the thread that runs from now on; at first, 0 */
    NOTICE_EXIT,    /* the present thread ends, and its number may come back as a new one's */
    NOTICE_FORK,    /* all other threads stop for good, and their numbers may come back too */
    NOTICE_TRIM,    /* the argument of malloc_trim */
    NOTICE_MALLOPT, /* its parameter in the high 32 bits, and its value in the low */
    NOTICE_KINDS
};

#endif

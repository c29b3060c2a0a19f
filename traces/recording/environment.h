/* The variables that recording sets or notes. */
#ifndef TRACES_RECORDING_ENVIRONMENT_H
#define TRACES_RECORDING_ENVIRONMENT_H

/* glibc would copy large blocks with `rep movsb`, which Valgrind runs a byte at a time. */
#define VECTOR_COPIES                                                                              \
    "glibc.cpu.x86_rep_movsb_threshold=0x1000000000:"                                              \
    "glibc.cpu.x86_rep_stosb_threshold=0x1000000000"

/* Matches the names of the variables that tune a malloc. */
#define MALLOC_SETTING_NAMES "^(MI|TC)?MALLOC_[A-Z_]+$"

#endif

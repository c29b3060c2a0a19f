/* The option --paging, which `run`, `sweep` and `study` share. */
#ifndef SIM_COMMANDS_PAGING_H
#define SIM_COMMANDS_PAGING_H

#include "sim/commands/command.h"
#include "support/fail.h"

#define PAGING_OPTION(variable)                                                                    \
    TEXT_OPTION("paging", 0, variable, "WHAT",                                                     \
                "What physical memory holds: process (default) or heap")

/* `text` is null if the option was not given. */
static inline bool pages_heap_only(const char *text)
{
    bool is_heap = text && g_ascii_strcasecmp(text, "heap") == 0;
    if (text && !is_heap && g_ascii_strcasecmp(text, "process") != 0)
        fail_usage("--paging is process or heap, not '%s'", text);
    return is_heap;
}

#endif

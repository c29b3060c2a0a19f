/* The process that calls a real library. It takes nothing from malloc for itself, and the watcher
 * sees neither its code nor its tables. */
#ifndef ALLOCATORS_REAL_CALLER_CALLER_H
#define ALLOCATORS_REAL_CALLER_CALLER_H

#include "allocators/real/protocol.h"

#include <stddef.h>
#include <valgrind.h>

#define request(kind, argument) VALGRIND_DO_CLIENT_REQUEST_STMT(kind, argument, 0, 0, 0, 0)

static inline void note(enum note_kind kind, uintptr_t first, size_t second, size_t third)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_NOTE, kind, first, second, third, 0);
}

extern char **objects; /* by number */

/* Zeroes for 2^32 items, which cost nothing until they are touched. */
void *reserve_table(size_t item_bytes);

/* Null unless the library under test itself defines it. */
void *find_function(const char *name);

/* The message goes on from the library's name. */
[[noreturn]] void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the log, and the process. */
[[noreturn]] void finish(void);

/* Each is called unwatched, returns watched, and gives the function that makes its calls. */
typedef void performer(const struct call *call);
performer *start_malloc(void);

/* With no retries, which is libgc's default, an allocation at the limit fails without a collection
 * unless its policy calls for one. */
performer *start_boehm(size_t heap_bytes, size_t retries);

/* Makes calls until this thread ends. */
void make_calls(void);

/* Hands over to another thread. Returns true at this one's next turn, or false if it has none. */
bool switch_thread(uint32_t number, bool ends);

#endif

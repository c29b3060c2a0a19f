/* What a Valgrind tool has in place of libc. */
#ifndef TRACES_RECORDER_SYSTEM_H
#define TRACES_RECORDER_SYSTEM_H

#include <pub_tool_basics.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_debuginfo.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vkiscnums.h>

#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define MAPPED_LIMIT (UINT64_C(128) << 30) /* Valgrind maps nothing for the program above this */
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define SMALLER(first, second) ((first) < (second) ? (first) : (second))
#define LARGER(first, second) ((first) > (second) ? (first) : (second))

SysRes system_call(UWord number, UWord first, UWord second, UWord third, UWord fourth);

static inline bool is_readable(Addr start, SizeT bytes)
{
    return VG_(am_is_valid_for_client)(start, bytes, VKI_PROT_READ);
}

/* The starts of the program's mappings, and then 0. They last until the next call. */
const Addr *program_segments(void);

/* Zeroes that cost memory only where they are touched, so that a table can be sized for its limit
 * and never move. They lie above the addresses that Valgrind hands out. */
void *reserve_table(SizeT bytes);

/* The same at a chosen address, for the program to use. */
void reserve_for_program(Addr start, SizeT bytes);

/* Makes reserved pages zero, and free of cost, again. */
void release_pages(Addr start, SizeT bytes);

/* Maps a file that another process shares over a reserved table, and closes it. With a negative
 * descriptor the table is private zeroes again. */
void share_table(void *table, SizeT bytes, Int descriptor);

/* Moves a descriptor to where the program cannot close it, nor pass it on by exec. */
Int hide_descriptor(Int descriptor);

#endif

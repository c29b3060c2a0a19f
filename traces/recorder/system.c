#include "traces/recorder/system.h"

#include "traces/recorder/emit.h"

/* In Valgrind's core library, but not in the headers that it installs. */
extern SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord,
                              RegWord, RegWord);
extern Bool VG_(am_notify_client_mmap)(Addr start, SizeT bytes, UInt protection, UInt flags,
                                       Int descriptor, Off64T offset);
extern Int VG_(safe_fd)(Int descriptor);

enum {
    READ_WRITE = VKI_PROT_READ | VKI_PROT_WRITE,
    UNBACKED = VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS | VKI_MAP_NORESERVE,
    ADVICE_DISCARD = 4 /* MADV_DONTNEED */
};

static void *map(Addr start, SizeT bytes, UInt flags, Int descriptor)
{
    SysRes result =
        VG_(do_syscall)(__NR_mmap, start, bytes, READ_WRITE, flags, descriptor, 0, 0, 0);
    if (sr_isError(result))
        abandon("cannot reserve %lu MB of address space to record in; lift `ulimit -v`",
                bytes >> 20);
    return (void *)sr_Res(result);
}

void *reserve_table(SizeT bytes)
{
    return map(0, bytes, UNBACKED, -1);
}

void reserve_for_program(Addr start, SizeT bytes)
{
    map(start, bytes, UNBACKED | VKI_MAP_FIXED, -1);
    VG_(am_notify_client_mmap)(start, bytes, READ_WRITE, UNBACKED | VKI_MAP_FIXED, -1, 0);
}

void release_pages(Addr start, SizeT bytes)
{
    VG_(do_syscall)(__NR_madvise, start, bytes, ADVICE_DISCARD, 0, 0, 0, 0, 0);
}

void *map_shared(Int descriptor, SizeT bytes)
{
    void *memory = map(0, bytes, VKI_MAP_SHARED, descriptor);
    VG_(close)(descriptor);
    return memory;
}

Int hide_descriptor(Int descriptor)
{
    return VG_(safe_fd)(descriptor);
}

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

SysRes system_call(UWord number, UWord first, UWord second, UWord third, UWord fourth)
{
    return VG_(do_syscall)(number, first, second, third, fourth, 0, 0, 0, 0);
}

const Addr *program_segments(void)
{
    static Addr starts[1 << 16]; /* more than Valgrind can follow */
    starts[VG_(am_get_segment_starts)(SkAnonC | SkFileC | SkShmC, starts, COUNT_OF(starts) - 1)] =
        0;
    return starts;
}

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
    system_call(__NR_madvise, start, bytes, ADVICE_DISCARD, 0);
}

void share_table(void *table, SizeT bytes, Int descriptor)
{
    map((Addr)table, bytes, VKI_MAP_FIXED | (descriptor < 0 ? UNBACKED : VKI_MAP_SHARED),
        descriptor);
    if (descriptor >= 0)
        VG_(close)(descriptor);
}

Int hide_descriptor(Int descriptor)
{
    return VG_(safe_fd)(descriptor);
}

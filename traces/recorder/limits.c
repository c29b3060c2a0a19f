#include "traces/recorder/limits.h"

#include "traces/recorder/emit.h"

/* In Valgrind's core library, but not in the headers that it installs. */
extern Int VG_(fd_soft_limit), VG_(fd_hard_limit);

struct vki_rlimit file_limits;

void apply_file_limits(void)
{
    VG_(fd_soft_limit) = (Int)SMALLER(file_limits.rlim_cur, (UWord)VG_(fd_hard_limit));
}

/* Either pointer may be null. Returns 0, or an error number. */
static Int exchange_file_limits(const struct vki_rlimit *wanted, struct vki_rlimit *old)
{
    if ((wanted && !is_readable((Addr)wanted, sizeof *wanted)) ||
        (old && !VG_(am_is_valid_for_client)((Addr)old, sizeof *old, VKI_PROT_WRITE)))
        return VKI_EFAULT;
    struct vki_rlimit next = wanted ? *wanted : file_limits;
    if (next.rlim_cur > next.rlim_max)
        return VKI_EINVAL;
    if (next.rlim_max > file_limits.rlim_max && (VG_(geteuid)() || next.rlim_max > INT32_MAX))
        return VKI_EPERM;
    if (old)
        *old = file_limits;
    file_limits = next;
    apply_file_limits();
    return 0;
}

static ULong exchange_limits(VexGuestAMD64State *registers, UInt resource, Addr wanted, Addr old)
{
    /* Valgrind would keep this to itself, and the next program's stack is sized by it. */
    if (resource == VKI_RLIMIT_STACK && wanted)
        system_call(__NR_setrlimit, resource, wanted, 0, 0);
    if (resource != VKI_RLIMIT_NOFILE)
        return false;
    registers->guest_RAX = -exchange_file_limits((void *)wanted, (void *)old);
    return true;
}

ULong answer_limit_call(VexGuestAMD64State *registers)
{
    ULong first = registers->guest_RDI, second = registers->guest_RSI;
    switch (registers->guest_RAX) {
    case __NR_getrlimit:
        return exchange_limits(registers, first, 0, second);
    case __NR_setrlimit:
        return exchange_limits(registers, first, second, 0);
    case __NR_prlimit64:
        return (!(Int)first || (Int)first == VG_(getpid)()) &&
               exchange_limits(registers, second, registers->guest_RDX, registers->guest_R10);
    case __NR_mlockall: /* it would fill the recorder's hundreds of gigabytes of addresses */
        emit_note("locks_memory", 1);
        registers->guest_RAX = 0;
        return true;
    default:
        return false;
    }
}

/* In assembly, so that no compiler changes what is timed. */
#include "sim/machine/trials/trials.h"

/* Each addition waits for the one before, and takes a cycle. */
static double time_cycle(void)
{
    uint64_t rounds = 20000, count = rounds * 100, value = 1;
    double start = trial_nanoseconds();
    __asm__ volatile("1:\n .rept 100\n add %0, %0\n .endr\n dec %1\n jnz 1b"
                     : "+r"(value), "+r"(rounds));
    return (trial_nanoseconds() - start) / (double)count;
}

/* Calls of 64 small functions, in which nothing waits for long. Each, with its caller, has 24
 * slots: a quarter load, an eighth store, three branches are not taken, and three jumps are. */
static double time_slot(void)
{
    uint64_t rounds = 3000, count = rounds * 64 * 24, words[6] = {(uintptr_t)words};
    double start = trial_nanoseconds();
    __asm__ volatile("sub $128, %%rsp\n" /* past the red zone */
                     "1:\n .rept 64\n"
                     " mov %1, %%rdi\n mov $3, %%esi\n lea 8(%1), %%rdx\n call 2f\n"
                     " add %%rax, %%rcx\n mov %%rcx, 32(%1)\n mov 8(%1), %%r8\n"
                     " test %%r8, %%r8\n jnz 4f\n and $255, %%ecx\n jmp 4f\n .balign 16\n"
                     "2: push %%rbx\n mov (%%rdi), %%rbx\n mov 16(%%rbx), %%rax\n"
                     " cmp %%rsi, %%rax\n je 3f\n lea 1(%%rax,%%rsi), %%r9\n mov %%r9, 40(%%rbx)\n"
                     " mov (%%rdx), %%r10\n or %%r10, %%rax\n shl $2, %%r9\n cmp $1, %%r9\n je 3f\n"
                     " add %%r9, %%rax\n xor %%r11d, %%r11d\n"
                     "3: pop %%rbx\n ret\n"
                     "4:\n .endr\n dec %0\n jnz 1b\n add $128, %%rsp"
                     : "+r"(rounds)
                     : "r"(words)
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
    return (trial_nanoseconds() - start) / (double)count;
}

/* Branches on each bit of some random words, less the bits that `mask` lacks. */
static double time_branch(uint64_t mask)
{
    enum { WORDS = 4000 };
    static uint64_t state = 1;
    double start = trial_nanoseconds();
    for (unsigned word = 0; word < WORDS; word++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        uint64_t bits = state & mask;
        __asm__ volatile(".rept 64\n add %0, %0\n jc 1f\n nop\n1:\n .endr" : "+r"(bits));
    }
    return (trial_nanoseconds() - start) / (WORDS * 64);
}

/* Runs through lines of code in a scrambled cycle. Each has twelve slots, and ends with a jump. */
#define DEFINE_CODE_TRIAL(name, lines)                                                             \
    static double name(void)                                                                       \
    {                                                                                              \
        uint64_t left = 300000, count = left;                                                      \
        double start = trial_nanoseconds();                                                        \
        __asm__ volatile("jmp 1f\n .balign 64\n1: .set line, 0\n .rept " #lines "\n"               \
                         " .rept 5\n mov $1, %%eax\n lea 1(%0), %%rcx\n .endr\n dec %0\n jz 2f\n"  \
                         " .byte 0xe9\n .long 1b + (line * 37 + 11) %% " #lines " * 64 - . - 4\n"  \
                         " .balign 64\n .set line, line + 1\n .endr\n2:"                           \
                         : "+r"(left)                                                              \
                         :                                                                         \
                         : "rax", "rcx");                                                          \
        return (trial_nanoseconds() - start) / (double)count;                                      \
    }

DEFINE_CODE_TRIAL(time_near_code, 64)
DEFINE_CODE_TRIAL(time_far_code, 2048)

void try_core(struct machine_spec *spec)
{
    spec->clock_ghz = 1 / time_cycle();
    spec->issue_cpi = time_slot() * spec->clock_ghz;

    /* Half of the random branches are mispredicted. */
    double predictable = time_branch(0);
    spec->misprediction_cycles = 2 * (time_branch(UINT64_MAX) - predictable) * spec->clock_ghz;
    spec->code_miss_cycles = (time_far_code() - time_near_code()) * spec->clock_ghz;
}

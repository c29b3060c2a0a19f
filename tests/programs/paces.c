/* Loops whose pace on any out-of-order core is known. The argument names one. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 1500000, LINES = 1 << 17, LINE_WORDS = 8 };

static uint64_t state = 1;
static volatile uint64_t sink;

static uint64_t scrambled(uint64_t line)
{
    return (line * 40501 + 1) % LINES;
}

static void branch(uint64_t mask)
{
    for (int round = 0; round < ROUNDS; round++) {
        state = state * 6364136223846793005U + 1;
        __asm__ volatile("test %0, %1\n js 1f\n nop\n1:" : : "r"(state), "r"(mask));
    }
}

/* Both visit the same lines. Only a chase has to load each to know the next. */
static void visit(uint64_t *lines, bool chases)
{
    for (uint64_t line = 0; line < LINES; line++)
        lines[line * LINE_WORDS] = scrambled(line);
    uint64_t line = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t next = *(volatile uint64_t *)&lines[line * LINE_WORDS];
        if (chases)
            __asm__ volatile("mov %1, %0" : "=r"(line) : "r"(next));
        else
            line = scrambled(line);
    }
}

static void use_kernel(void)
{
    char *block = malloc(1000 << 12);
    char *pool = mmap(NULL, 500 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int page = 0; page < 1000; page++)
        *(volatile char *)&block[page << 12] = *(volatile char *)&pool[page / 2 << 12] = 1;
    int null = open("/dev/null", O_WRONLY);
    for (int call = 0; call < 300; call++)
        sink = write(null, block, 1000);
}

int main(int count, char **arguments)
{
    const char *name = arguments[count - 1];
    size_t bytes = sizeof(uint64_t) * LINES * LINE_WORDS;
    sink = (uintptr_t)malloc(1);
    if (!strcmp(name, "random") || !strcmp(name, "regular"))
        branch(name[1] == 'a' ? UINT64_MAX : 0);
    if (!strcmp(name, "chase") || !strcmp(name, "scatter"))
        visit(malloc(bytes), name[0] == 'c');
    if (!strcmp(name, "pool"))
        visit(mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), true);
    for (int round = 0; !strcmp(name, "multiply") && round < ROUNDS / 100; round++)
        __asm__ volatile(".rept 100\n imul %0, %0\n .endr" : "+r"(state));
    if (!strcmp(name, "kernel"))
        use_kernel();
    return 0;
}

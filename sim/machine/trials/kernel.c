#include "sim/machine/trials/trials.h"

#include "support/fail.h"
#include "support/files.h"
#include "support/memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGES = 4096,
    HUGE_PAGE_BYTES = 2 << 20,
    FAULT_AROUND_BYTES = 64 << 10,
    FILE_BYTES = 4 << 20,
    CALLS = 500
};

static double time_writes(char *start, uint64_t bytes, uint64_t stride)
{
    double began = trial_nanoseconds();
    for (uint64_t offset = 0; offset < bytes; offset += stride)
        *(volatile char *)(start + offset) = 1;
    return (trial_nanoseconds() - began) * (double)stride / (double)bytes;
}

/* With the unmapping, which follows in any program. */
static double time_reads(char *start, uint64_t bytes, uint64_t stride)
{
    double began = trial_nanoseconds();
    for (uint64_t offset = 0; offset < bytes; offset += stride)
        (void)*(volatile char *)(start + offset);
    munmap(start, bytes);
    return (trial_nanoseconds() - began) * (double)stride / (double)bytes;
}

static char *map_pages(uint64_t bytes, int advice)
{
    char *start = memory_reserve(bytes);
    madvise(start, bytes, advice);
    return start;
}

static void try_pages(double *nanoseconds, bool has_huge_pages)
{
    uint64_t bytes = (uint64_t)PAGES * PAGE_BYTES;
    char *start = map_pages(bytes, MADV_NOHUGEPAGE);
    nanoseconds[KERNEL_FIRST_TOUCH] = time_writes(start, bytes, PAGE_BYTES);
    double began = trial_nanoseconds();
    memory_release(start, bytes);
    nanoseconds[KERNEL_RELEASE] = (trial_nanoseconds() - began) / PAGES;
    nanoseconds[KERNEL_READ_FAULT] =
        time_reads(map_pages(bytes, MADV_NOHUGEPAGE), bytes, PAGE_BYTES);

    start = map_pages(bytes + HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    nanoseconds[KERNEL_HUGE_TOUCH] =
        has_huge_pages
            ? time_writes(start + -(uintptr_t)start % HUGE_PAGE_BYTES, bytes, HUGE_PAGE_BYTES)
            : 0;
    memory_release(start, bytes + HUGE_PAGE_BYTES);
}

/* One page is mapped, written and unmapped, so that the kernel has a translation to flush. */
static void try_mappings(double *nanoseconds)
{
    double began = trial_nanoseconds();
    for (unsigned call = 0; call < CALLS; call++) {
        volatile char *page = memory_reserve(PAGE_BYTES);
        *page = 1;
        memory_release((char *)page, PAGE_BYTES);
    }
    nanoseconds[KERNEL_MAPPING_CALL] =
        ((trial_nanoseconds() - began) / CALLS - nanoseconds[KERNEL_FIRST_TOUCH] -
         nanoseconds[KERNEL_RELEASE]) /
        2;
}

static double time_file_reads(int file, char *buffer, size_t bytes)
{
    double began = trial_nanoseconds();
    for (size_t call = 0; call < CALLS; call++)
        if (pread(file, buffer, bytes, (off_t)(call * bytes % FILE_BYTES)) < 0)
            fail("cannot read a temporary file: %s", g_strerror(errno));
    return (trial_nanoseconds() - began) / CALLS;
}

static void try_files(double *nanoseconds)
{
    static char buffer[FAULT_AROUND_BYTES];
    struct output scratch = output_open_scratch();
    for (size_t written = 0; written < FILE_BYTES; written += sizeof buffer)
        output_write(&scratch, buffer, sizeof buffer);
    output_flush(&scratch);
    int file = fileno(scratch.stream);
    nanoseconds[KERNEL_SYSTEM_CALL] = time_file_reads(file, buffer, 1);
    nanoseconds[KERNEL_COPIED_BYTE] =
        (time_file_reads(file, buffer, sizeof buffer) - nanoseconds[KERNEL_SYSTEM_CALL]) /
        sizeof buffer;
    char *start = mmap(NULL, FILE_BYTES, PROT_READ, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED)
        fail("cannot map a temporary file: %s", g_strerror(errno));
    nanoseconds[KERNEL_FILE_FAULT] = time_reads(start, FILE_BYTES, FAULT_AROUND_BYTES);
    output_commit(&scratch);
}

void try_kernel(struct machine_spec *spec)
{
    try_pages(spec->kernel_ns, spec->huge_pages != HUGE_NEVER);
    try_mappings(spec->kernel_ns);
    try_files(spec->kernel_ns);
}

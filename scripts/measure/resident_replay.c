/* Makes the calls in a file of whatever malloc it has, and writes to every page of each object.
 * Prints the most anonymous memory that was resident, if asked to.
 *
 *     resident_replay FILE [resident]
 *
 * A call is three 64-bit numbers: the object, the old one or 0, and the bytes or 0 for a free. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

struct call {
    uint64_t object, old, bytes;
};

/* The kernel's own peak is approximate and includes files, so this walks the page tables. */
static size_t resident_bytes(void)
{
    static const char key[] = "Anonymous:";
    static char text[PAGE_BYTES];
    int descriptor = open("/proc/self/smaps_rollup", O_RDONLY);
    if (read(descriptor, text, sizeof text - 1) <= 0)
        exit(EXIT_FAILURE);
    close(descriptor);
    return strtoull(strstr(text, key) + strlen(key), NULL, 10) << 10;
}

static long page_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* The resident size rises only by faults, so it can have passed the peak only after enough. */
static size_t raise_peak(size_t peak)
{
    static long faults_to_peak;
    if (page_faults() <= faults_to_peak)
        return peak;
    size_t now = resident_bytes();
    peak = now > peak ? now : peak;
    faults_to_peak = page_faults() + (long)(peak - now) / PAGE_BYTES;
    return peak;
}

int main(int count, char **arguments)
{
    struct stat status;
    int descriptor = count > 1 ? open(arguments[1], O_RDONLY) : -1;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return EXIT_FAILURE;
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    const struct call *call = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    const struct call *end = call + status.st_size / sizeof *call;
    /* Shared memory does not count as anonymous. */
    char **objects = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    size_t peak = 0;
    for (; call < end; call++) {
        if (!call->bytes) {
            free(objects[call->object]);
            continue;
        }
        char *object = call->old ? realloc(objects[call->old], call->bytes) : malloc(call->bytes);
        objects[call->object] = object;
        if (count > 2) {
            for (uint64_t offset = 0; offset < call->bytes; offset += PAGE_BYTES)
                object[offset] = 1;
            object[call->bytes - 1] = 1;
            peak = raise_peak(peak);
        }
    }
    printf("%zu\n", peak);
    return EXIT_SUCCESS;
}

#include "sim/confirm/shim/cues.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RESIDENT_BYTES = 1 << 16 };

static const struct cue *next;
static char *resident_start;

/* The file is mapped and closed, so the program's descriptors are numbered as ever. */
struct script_header *cues_open(void)
{
    const char *path = getenv(SCRIPT_VARIABLE);
    int file = path ? open(path, O_RDWR) : -1;
    if (file < 0)
        return NULL;
    size_t bytes = lseek(file, 0, SEEK_END);
    struct script_header *header = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (header == MAP_FAILED || strcmp(header->program, executed_name()) != 0)
        return NULL;
    next = (const struct cue *)(header + 1);
    resident_start = (char *)header;
    return header;
}

const struct cue *next_cue(void)
{
    return next;
}

void pass_cue(void)
{
    if ((const char *)++next - resident_start < RESIDENT_BYTES)
        return;
    madvise(resident_start, RESIDENT_BYTES, MADV_DONTNEED);
    resident_start += RESIDENT_BYTES;
}

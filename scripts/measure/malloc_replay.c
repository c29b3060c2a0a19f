/* Makes the calls in a dumped trace of the C library's own malloc, and prints the most memory that
 * it held. Reads only `new`, `realloc` and `free` lines, from standard input. */
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_OBJECTS (UINT64_C(1) << 28)

static char *heap_start;
static size_t mapped_bytes, peak_bytes;

static size_t size_if_mapped(void *object)
{
    return (char *)object > (char *)sbrk(0) ? malloc_usable_size(object) : 0;
}

static void note_allocation(void *object)
{
    mapped_bytes += size_if_mapped(object);
    size_t held = (size_t)((char *)sbrk(0) - heap_start) + mapped_bytes;
    peak_bytes = held > peak_bytes ? held : peak_bytes;
}

int main(void)
{
    static char buffer[BUFSIZ]; /* or stdio would take one from malloc */
    setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
    void **objects = mmap(NULL, MOST_OBJECTS * sizeof *objects, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    heap_start = sbrk(0);
    for (char line[100]; fgets(line, sizeof line, stdin);) {
        char *rest = line;
        while (*rest > ' ')
            rest++;
        size_t id = strtoull(rest, &rest, 10);
        size_t bytes = strtoull(rest, &rest, 10);
        size_t old = line[0] == 'f' ? id : strtoull(rest, &rest, 10);
        if (objects == MAP_FAILED || id >= MOST_OBJECTS || old > id)
            return EXIT_FAILURE;
        /* NOLINTNEXTLINE(*ArrayBound): the check above bounds it */
        mapped_bytes -= size_if_mapped(objects[old]);
        if (line[0] == 'f') {
            free(objects[id]);
        } else {
            objects[id] = old ? realloc(objects[old], bytes ? bytes : 1) : malloc(bytes);
            note_allocation(objects[id]);
        }
    }
    printf("%zu\n", peak_bytes);
    return EXIT_SUCCESS;
}

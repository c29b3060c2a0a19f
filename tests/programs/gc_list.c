/* Usage: gc_list LIMIT KEPT COUNT. Allocates from libgc, in a heap with a limit and nothing else
 * set, and keeps the first objects in a list. It fails if it runs out of memory. */
#include <stdlib.h>

void GC_init(void);
void GC_set_max_heap_size(size_t bytes);
void *GC_malloc(size_t bytes);

enum { OBJECT_BYTES = 48 };

static void *volatile list;

int main(int count, char **arguments)
{
    if (count != 4)
        return 2;
    long kept = strtol(arguments[2], NULL, 10), objects = strtol(arguments[3], NULL, 10);
    GC_init();
    GC_set_max_heap_size(strtoul(arguments[1], NULL, 10));
    for (long index = 0; index < objects; index++) {
        void **object = GC_malloc(OBJECT_BYTES);
        if (!object)
            return 1;
        if (index < kept) {
            *object = list;
            list = object;
        }
    }
    return 0;
}

/* Random calls of the allocator, for mtrace and heaptrack to watch. Some blocks are never freed. */
#include <mcheck.h>
#include <stdlib.h>

enum { BLOCKS = 50, CALLS = 3000 };

static void *blocks[BLOCKS];

int main(void)
{
    mtrace();
    for (int call = 0; call < CALLS; call++) {
        void **block = &blocks[random() % BLOCKS];
        size_t bytes = 1 + random() % 300;
        if (!*block) {
            *block = call % 2 ? malloc(bytes) : calloc(bytes, 2);
        } else if (call % 3) {
            free(*block);
            *block = NULL;
        } else {
            *block = realloc(*block, bytes);
        }
    }
}

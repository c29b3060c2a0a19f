/* Built to fragment a heap that cannot move objects, after Robson's argument.
 *
 * Each round fills the same volume with objects twice the size of the last round's, and then frees
 * all but one in sixteen. The survivors pin memory whose holes are too small for any later round.
 */
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUND_BYTES = 4 << 20,
    SMALLEST_BYTES = 16,
    LARGEST_BYTES = 8192,
    ONE_KEPT_IN = 16,
    PASSES = 3 /* each starts by freeing what the last kept */
};

struct node {
    struct node *next;
    size_t bytes;
};

static struct node *fill(size_t bytes)
{
    struct node *list = NULL;
    for (size_t total = 0; total < ROUND_BYTES; total += bytes) {
        struct node *node = malloc(bytes);
        if (!node) {
            perror("fragment");
            exit(EXIT_FAILURE);
        }
        *node = (struct node){list, bytes};
        for (size_t word = sizeof *node / sizeof(size_t); word < bytes / sizeof(size_t); word++)
            ((size_t *)node)[word] = word;
        list = node;
    }
    return list;
}

/* Moves every so many to `kept`, or none if that is 0, and frees the rest. Returns the bytes freed.
 */
static size_t thin(struct node *list, size_t every, struct node **kept)
{
    size_t freed = 0;
    for (size_t index = 0; list; index++) {
        struct node *node = list;
        list = node->next;
        if (every && index % every == 0) {
            node->next = *kept;
            *kept = node;
        } else {
            freed += node->bytes;
            free(node);
        }
    }
    return freed;
}

int main(void)
{
    size_t freed = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        struct node *kept = NULL;
        for (size_t bytes = SMALLEST_BYTES; bytes <= LARGEST_BYTES; bytes *= 2)
            freed += thin(fill(bytes), ONE_KEPT_IN, &kept);
        freed += thin(kept, 0, NULL);
    }
    printf("%zu bytes freed\n", freed);
    return EXIT_SUCCESS;
}

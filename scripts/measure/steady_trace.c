/* Usage: steady_trace LIVE_OBJECTS EVENTS
 * Prints a text trace whose live size does not depend on its length: a ring of small trees, each
 * read while it is young and replaced when the ring comes round. IDs are reused. */
#include "support/printer.h"

#include <stdlib.h>

enum { NODES = 4, READS = 60, EVENTS_A_TREE = 2 * NODES + READS + 1, TABLE = 1 };

static void print_event(const char *keyword, uint64_t first, uint64_t second, uint64_t third)
{
    print_text(keyword);
    print_number(' ', first);
    print_number(' ', second);
    print_number(' ', third);
    print_letter('\n');
}

static uint64_t next_random(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return state >> 33;
}

/* Most trees die young; one in eight takes the oldest one's place in the table. */
static void print_tree(uint64_t trees, uint64_t *kept)
{
    uint64_t root = TABLE + 1 + NODES * (*kept % (trees + 1));
    for (uint64_t node = root; node < root + NODES; node++) {
        printf("new %lu %lu\n", node, 32 + next_random() % 4 * 8);
        if (node > root)
            print_event("link", root, 8 * (node - root), node);
    }
    uint64_t older = TABLE + 1 + NODES * ((*kept - (*kept > 0)) % (trees + 1));
    for (uint64_t read = 0, pattern = next_random() % 16; read < READS; read++)
        print_event("load", (read % 5 ? root : older) + (read * pattern / 4) % NODES, read % 4 * 8,
                    8);
    puts("work 400");
    if (*kept < trees || next_random() % 8 == 0)
        print_event("link", TABLE, (*kept)++ % trees * 8, root);
    else
        print_event("load", TABLE, 0, 8);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return EXIT_FAILURE;
    uint64_t trees = strtoull(arguments[1], NULL, 10) / NODES + 1;
    printf("new %d %lu\nroot 0 %d\n", TABLE, 8 * trees, TABLE);
    uint64_t kept = 0;
    for (uint64_t left = strtoull(arguments[2], NULL, 10) / EVENTS_A_TREE + 1; left; left--)
        print_tree(trees, &kept);
    return EXIT_SUCCESS;
}

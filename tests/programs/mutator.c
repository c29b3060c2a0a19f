/* mutator SEED STEPS
 *
 * Does to a graph of blocks what the seed says, with every kind of allocation, and prints a sum of
 * all that it reads. Some blocks are freed late, some leak, and some only a local variable holds.
 */
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOTS = 16, LINKS = 3, LOCALS = 4 };

struct node {
    struct node *links[LINKS];
    size_t bytes;
    unsigned char data[];
};

static struct node *roots[ROOTS];
static char *buffer;
static size_t buffer_bytes;
static uint64_t state, sum;

static size_t below(size_t limit)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 33) % limit;
}

static void *allocate(size_t bytes)
{
    void *block = NULL;
    switch (below(6)) {
    case 0:
        return calloc(bytes, 1);
    case 1:
        return posix_memalign(&block, 8 << below(6), bytes) ? NULL : block;
    case 2:
        return memalign(64, bytes);
    case 3:
        return realloc(block, bytes);
    default:
        return malloc(bytes);
    }
}

static struct node *make_node(void)
{
    size_t bytes = below(below(50) ? 64 : 9000);
    struct node *node = allocate(sizeof *node + bytes);
    for (size_t link = 0; link < LINKS; link++)
        node->links[link] = below(2) ? roots[below(ROOTS)] : NULL;
    node->bytes = bytes;
    memset(node->data, (int)below(256), bytes);
    sum += malloc_usable_size(node) >= sizeof *node + bytes;
    return node;
}

static struct node *walk(struct node *node)
{
    for (size_t steps = below(6); node; steps--) {
        sum = sum * 31 + (node->bytes ? node->data[below(node->bytes)] : 0);
        struct node *next = node->links[below(LINKS)];
        if (!steps || !next)
            break;
        node = next;
    }
    return node;
}

static void resize_buffer(void)
{
    size_t bytes = below(3000) + 1;
    buffer = reallocarray(buffer, bytes, 1);
    if (bytes > buffer_bytes)
        memset(buffer + buffer_bytes, (int)below(100), bytes - buffer_bytes);
    buffer_bytes = bytes;
    sum += buffer[below(bytes)];
    if (!below(8))
        buffer = realloc(buffer, buffer_bytes = 0);
}

__attribute__((constructor)) static void start(void)
{
    roots[0] = make_node();
}

int main(int count, char **arguments)
{
    struct node *locals[LOCALS] = {0};
    void *idle = NULL;
    state = strtoul(arguments[1], NULL, 10);
    for (long step = strtol(arguments[count - 1], NULL, 10); step; step--) {
        struct node *found = walk(below(2) ? roots[below(ROOTS)] : locals[below(LOCALS)]);
        size_t action = below(8);
        if (action < 3) {
            roots[below(ROOTS)] = below(4) ? make_node() : NULL;
        } else if (action == 3) {
            locals[below(LOCALS)] = below(2) ? found : make_node();
        } else if (action < 6 && found) {
            found->links[below(LINKS)] = below(2) ? make_node() : NULL;
        } else if (action == 6) {
            resize_buffer();
        } else {
            free(idle);
            idle = allocate(below(100));
        }
    }
    printf("%lu\n", sum);
    return 0;
}

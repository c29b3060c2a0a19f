/* A tree benchmark after the idea of Ellis, Kovac and Boehm's GCBench, with explicit frees.
 *
 * A long-lived tree and array stay while short-lived trees of growing depth come and go, the same
 * number of nodes at each depth. Half are built from the root down, so that old nodes point to new
 * ones, and half from the leaves up. */
#include <stdio.h>
#include <stdlib.h>

enum {
    STRETCH_DEPTH = 17,
    LONG_LIVED_DEPTH = 15,
    ARRAY_LENGTH = 250000,
    SMALLEST_DEPTH = 4,
    LARGEST_DEPTH = 16,
    NODES_AT_EACH_DEPTH = 1 << 18,
};

struct node {
    struct node *left;
    struct node *right;
    long depth;
};

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        perror("gcbench");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static struct node *new_node(struct node *left, struct node *right, int depth)
{
    struct node *node = allocate(sizeof *node);
    *node = (struct node){left, right, depth};
    return node;
}

static struct node *build_top_down(int depth)
{
    struct node *node = new_node(NULL, NULL, depth);
    if (depth > 0) {
        node->left = build_top_down(depth - 1);
        node->right = build_top_down(depth - 1);
    }
    return node;
}

static struct node *build_bottom_up(int depth)
{
    if (depth == 0)
        return new_node(NULL, NULL, depth);
    struct node *left = build_bottom_up(depth - 1);
    struct node *right = build_bottom_up(depth - 1);
    return new_node(left, right, depth);
}

/* Returns the number of nodes freed. */
static long free_tree(struct node *node)
{
    if (!node)
        return 0;
    long nodes = 1 + free_tree(node->left);
    nodes += free_tree(node->right);
    free(node);
    return nodes;
}

static long churn(int depth)
{
    long nodes = 0;
    for (int trees = NODES_AT_EACH_DEPTH >> (depth + 1); trees > 0; trees--) {
        nodes += free_tree(build_top_down(depth));
        nodes += free_tree(build_bottom_up(depth));
    }
    return nodes;
}

int main(void)
{
    long nodes = free_tree(build_bottom_up(STRETCH_DEPTH));

    struct node *long_lived = build_top_down(LONG_LIVED_DEPTH);
    double *array = allocate(ARRAY_LENGTH * sizeof *array);
    for (int index = 0; index < ARRAY_LENGTH; index++)
        array[index] = 1.0 / (index + 1);

    for (int depth = SMALLEST_DEPTH; depth <= LARGEST_DEPTH; depth += 2)
        nodes += churn(depth);

    double sum = 0;
    for (int index = 0; index < ARRAY_LENGTH; index++)
        sum += array[index];
    free(array);
    nodes += free_tree(long_lived);
    printf("%ld nodes, sum %.6f\n", nodes, sum);
    return EXIT_SUCCESS;
}

/* heaptrack's call stacks: a tree whose nodes name instructions. An interpreted file describes each
 * instruction; a raw one has only addresses, and the modules that they lie in. */
#ifndef TRACES_IMPORTERS_HEAPTRACK_STACKS_H
#define TRACES_IMPORTERS_HEAPTRACK_STACKS_H

#include "traces/importers/importer.h"

struct instruction {
    const char *frames; /* as a site has them; several if calls were inlined */
    bool is_in_main;
};

struct stack_node {
    uint32_t instruction, caller;
    uint32_t site; /* 0 until an allocation needs it */
};

/* In each array item 0 stands for none. */
struct heaptrack_stacks {
    struct importer *importer;
    bool has_sized_strings;
    GStringChunk *texts;
    GString *scratch;
    ARRAY(const char *) strings;
    ARRAY(struct instruction) instructions;
    ARRAY(struct stack_node) nodes;

    bool is_raw;
    const char *program;
    GTree *segments;             /* of the modules now loaded */
    struct number_map addresses; /* to instructions */
};

struct heaptrack_stacks stacks_start(struct importer *importer);
void stacks_free(struct heaptrack_stacks *stacks);

/* The rest of a record of one of the kinds s, i, t, x and m. */
void take_stack_record(struct heaptrack_stacks *stacks, char kind);

/* Takes a node's number off the line, and returns its site. */
uint32_t take_stack_site(struct heaptrack_stacks *stacks);

/* A number that must be below `count`, because an earlier record has declared it. */
static inline uint32_t take_index(struct line_reader *line, size_t count, const char *role)
{
    uint64_t index = take_hexadecimal(line, role);
    if (index >= count)
        refuse(line, "%s is %lx, which no earlier line declares", role, index);
    return index;
}

#endif

/* Plain memory references, as Valgrind's Lackey prints them or in Dinero's din format. */
#ifndef TRACES_REFERENCES_H
#define TRACES_REFERENCES_H

#include "support/input.h"

struct reference {
    uint64_t address, bytes;
};

/* Reads up to `most` data references, and returns how many; 0 at the end. */
size_t read_references(struct input *input, struct reference *references, size_t most);

#endif

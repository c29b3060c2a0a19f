/* Plain memory references, as Valgrind's Lackey prints them or in Dinero's din format. */
#ifndef TRACES_REFERENCES_H
#define TRACES_REFERENCES_H

#include "support/input.h"

enum reference_kind {
    REFERENCE_DATA,
    REFERENCE_DROP_LINE, /* each cache drops its line that holds the address */
    REFERENCE_DROP_ALL,
    REFERENCE_FLUSH, /* din's label 4: DROP_ALL to Dinero III, and a mere copy-back to Dinero IV */
};

struct reference {
    uint64_t address, bytes;
    enum reference_kind kind;
};

/* Reads up to `most`, leaving out those that no data cache would notice. Returns 0 at the end. */
size_t read_references(struct input *input, struct reference *references, size_t most);

#endif

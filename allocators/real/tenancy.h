/* Which pages a library's objects lie on: all that can be told of its heap from outside. */
#ifndef ALLOCATORS_REAL_TENANCY_H
#define ALLOCATORS_REAL_TENANCY_H

#include "sim/interface/manager.h"

struct tenancy {
    const struct arena *arena;
    uint64_t header_bytes; /* that the library is known to keep just before each object */
    int64_t storage;
    struct tenant_page {
        uint16_t taken_bytes;
        bool is_listed;
    } *pages;
    ARRAY(uint32_t) listed; /* the pages that have ever held an object */
};

/* The arena is open. */
struct tenancy tenancy_start(const struct arena *arena, uint64_t header_bytes);
void tenancy_free(struct tenancy *tenancy);

/* `sign` is 1 for an object that comes, and -1 for one that goes. */
void tenancy_change(struct tenancy *tenancy, address object, uint64_t usable_bytes, int sign);

void tenancy_census(const struct tenancy *tenancy, struct census *census);

#endif

/* Real libraries as managers: those of Debian's packages, and any malloc by its path. */
#ifndef ALLOCATORS_REAL_LIBRARIES_H
#define ALLOCATORS_REAL_LIBRARIES_H

#include "sim/interface/manager.h"

#define C_LIBRARY "libc.so.6"

/* The class of any malloc library that the user names by its path. It is in no list. */
extern const struct manager_class library_class;

/* Absolute. The caller frees it. */
char *library_path(const struct manager_type *type);

bool is_c_library(const struct manager_type *type);

/* Whether it is a collector that sizes its heap by a policy of its own, up to the limit. */
static inline bool grows_by_itself(const struct manager_type *type)
{
    return is_real(type) && option_value(choices_of(type), "grows", false);
}

#endif

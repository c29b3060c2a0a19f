#ifndef ALLOCATORS_ALLOCATORS_H
#define ALLOCATORS_ALLOCATORS_H

#include "allocators/manager.h"

extern const struct manager_type lea_type, msexplicit_type;

#endif

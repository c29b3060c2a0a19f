#ifndef COLLECTORS_COLLECTORS_H
#define COLLECTORS_COLLECTORS_H

#include "allocators/manager.h"

extern const struct manager_type semispace_type, marksweep_type, copyms_type, gencopy_type,
    genms_type;

#endif

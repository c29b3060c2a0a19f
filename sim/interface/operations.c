#include "sim/interface/operations.h"

#include "sim/interface/manager_class.h"

#include <stddef.h>

const char *operation_name(const struct manager_class *class, unsigned operation)
{
    static const char *const shared[] = {SHARED_OPERATIONS(OPERATION_NAME)};
    if (operation < FIRST_OWN_OPERATION)
        return shared[operation];
    return class->operations ? class->operations[operation - FIRST_OWN_OPERATION] : NULL;
}

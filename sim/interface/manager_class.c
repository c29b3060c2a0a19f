#include "sim/interface/manager_class.h"

#include "support/fail.h"

#include <glib.h>

enum { MAX_CLASSES = 256 };

static const struct manager_class *classes[MAX_CLASSES + 1];
static size_t class_count;

const struct manager_class *const *manager_classes(void)
{
    return classes;
}

const struct manager_class *find_class(const char *name)
{
    const struct manager_class *const *class = classes;
    while (*class && g_ascii_strcasecmp((*class)->name, name) != 0)
        class++;
    return *class;
}

static bool comes_before(const struct manager_class *one, const struct manager_class *other)
{
    if (one->rank == other->rank)
        return strcmp(one->name, other->name) < 0;
    return one->rank && (!other->rank || one->rank < other->rank);
}

/* Constructors run in the order of linking, so the list is sorted as it grows. */
void register_class(const struct manager_class *class)
{
    g_assert(class_count < MAX_CLASSES);
    if (find_class(class->name))
        fail("two managers are called %s", class->name);
    size_t index = class_count++;
    for (; index && comes_before(class, classes[index - 1]); index--)
        classes[index] = classes[index - 1];
    classes[index] = class;
}

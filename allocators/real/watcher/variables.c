/* Checks that the library reads each variable that it was given. A search of the environment reads
 * only names, so a load that starts within a value shows that the variable was wanted. So does
 * getenv's look at the `=`, which it takes once a name has matched. */
#include "allocators/real/watcher/watcher.h"

static struct variable {
    const HChar *name;
    struct range value;
    struct variable *next;
} *unread;

void variables_expect(const HChar *name)
{
    struct variable *variable = VG_(malloc)("variable", sizeof *variable);
    const HChar *value = VG_(getenv)(name);
    tl_assert(value);
    *variable = (struct variable){name, {(Addr)value, VG_(strlen)(value)}, unread};
    unread = variable;
}

static bool is_in_getenv(Addr instruction)
{
    const HChar *name;
    return VG_(get_fnname)(VG_(current_DiEpoch)(), instruction, &name) &&
           VG_(strcmp)(name, "getenv") == 0;
}

void variables_see_load(Addr address, Addr instruction)
{
    for (struct variable **link = &unread; *link; link = &(*link)->next) {
        struct range value = (*link)->value;
        if (in_range(value, address) || (address + 1 == value.start && is_in_getenv(instruction))) {
            *link = (*link)->next;
            return;
        }
    }
}

void variables_finish(void)
{
    if (unread)
        refuse_library("never reads %s, so that setting would have no effect", unread->name);
}

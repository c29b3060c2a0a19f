#include "sim/confirm/shim/variables.h"

#include "sim/confirm/protocol.h"

#include <stdlib.h>
#include <unistd.h>

static void set_variable(char *setting)
{
    size_t prefix_bytes = strcspn(setting, "=") + 1;
    char **place = environ;
    while (*place && strncmp(*place, setting, prefix_bytes) != 0)
        place++;
    if (!*place)
        place[1] = NULL;
    *place = setting;
}

void edit_variables(const char *edits)
{
    static char kept[EDIT_BYTES];
    char *edit = kept;
    for (; *edits; edits += strlen(edits) + 1) {
        char *end = stpcpy(edit, edits);
        if (strchr(edit, '='))
            set_variable(edit);
        else
            unsetenv(edit);
        edit = end + 1;
    }
}

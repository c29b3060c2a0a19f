#include "sim/confirm/shim/variables.h"

#include "sim/confirm/protocol.h"

#include <unistd.h>

/* The variable that an edit names, or else the end of the list. */
static char **place_of(const char *edit)
{
    size_t bytes = strcspn(edit, "=");
    char **place = environ;
    while (*place && (strncmp(*place, edit, bytes) != 0 || (*place)[bytes] != '='))
        place++;
    return place;
}

static void set_variable(char *setting)
{
    char **place = place_of(setting);
    if (!*place)
        place[1] = NULL;
    *place = setting;
}

/* Not unsetenv, which a shell replaces with a function of its own. */
static void remove_variable(const char *name)
{
    for (char **place = place_of(name); *place; place++)
        place[0] = place[1];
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
            remove_variable(edit);
        edit = end + 1;
    }
}

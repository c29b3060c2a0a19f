/* Machines from presets, from the host, and from files. */
#ifndef SIM_MACHINE_SETTINGS_H
#define SIM_MACHINE_SETTINGS_H

#include "sim/machine/spec.h"
#include "support/json.h"

struct machine_preset {
    const char *name, *summary, *settings;
};

/* Ends with a null name. */
extern const struct machine_preset machine_presets[];

struct machine_spec load_machine(const char *name_or_path);

/* As the lines of a machine file. The caller frees it. */
char *spell_machine(const struct machine_spec *spec);

json_t *describe_machine(const struct machine_spec *spec);

#endif

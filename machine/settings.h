/* Machines from presets, from the host, and from files. */
#ifndef MACHINE_SETTINGS_H
#define MACHINE_SETTINGS_H

#include "machine/spec.h"
#include "support/json.h"

struct machine_preset {
    const char *name, *summary, *settings;
};

/* Ends with a null name. */
extern const struct machine_preset machine_presets[];

struct machine_spec load_machine(const char *name_or_path);

/* Reads SIZE,WAYS,LINE. Returns null, or what is wrong with it. */
char *parse_cache_geometry(const char *text, struct geometry *geometry);

/* Returns null, or why these levels do not make a hierarchy. */
char *check_hierarchy(const struct geometry caches[CACHE_LEVELS]);

json_t *describe_machine(const struct machine_spec *spec);

#endif

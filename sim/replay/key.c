#include "sim/replay/key.h"

#include "sim/machine/settings.h"
#include "support/fingerprints.h"

enum { KEY_DIGITS = 32 };

char *run_key(const struct tape *tape, const struct manager_type *type,
              const struct machine_spec *machine, const char *details)
{
    json_auto_t *described = machine ? describe_machine(machine) : json_object();
    g_autofree char *settings = json_dumps(described, JSON_COMPACT);
    g_autofree char *edition = is_real(type) ? type->class->edition(type) : NULL;
    g_autofree char *inputs = g_strjoin(" ", HEAPSIM_VERSION, simulator_fingerprint, tape->checksum,
                                        settings, type->name, details, edition, NULL);
    char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs, -1);
    key[KEY_DIGITS] = 0;
    return key;
}

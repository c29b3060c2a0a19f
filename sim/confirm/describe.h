/* Real runs beside the predictions, as JSON. */
#ifndef SIM_CONFIRM_DESCRIBE_H
#define SIM_CONFIRM_DESCRIBE_H

#include "sim/confirm/confirmation.h"

struct measure_name {
    const char *key, *title;
    const char *predicted_by; /* the field of a replay's result */
};

extern const struct measure_name measure_names[MEASURES];

json_t *describe_confirmation(const struct confirmation *confirmation);

#endif

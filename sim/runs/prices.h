/* The instructions that each operation takes in each manager. */
#ifndef SIM_RUNS_PRICES_H
#define SIM_RUNS_PRICES_H

#include "sim/interface/manager_class.h"

struct price {
    const char *manager, *name; /* of an operation, or of a count of a sample */
    double value;
};

/* The Makefile makes this of the files in sim/prices. It ends with a null manager. */
extern const struct price calibrated_prices[];

/* Fills in the prices and samples that calibration found for the type's class, and 0 for the rest.
 */
void look_up_prices(struct manager_type *type);

#endif

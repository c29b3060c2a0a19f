/* Changes the process's environment without allocating. */
#ifndef SIM_CONFIRM_SHIM_VARIABLES_H
#define SIM_CONFIRM_SHIM_VARIABLES_H

/* Takes a script header's edits. They add no more variables than they have removed. */
void edit_variables(const char *edits);

#endif

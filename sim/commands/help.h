/* What --help prints. */
#ifndef SIM_COMMANDS_HELP_H
#define SIM_COMMANDS_HELP_H

#include "sim/commands/command.h"

void print_overview(void);
void print_help(const struct command *command);

#endif

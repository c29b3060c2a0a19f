/* What --help prints. */
#ifndef COMMANDS_HELP_H
#define COMMANDS_HELP_H

#include "commands/command.h"

void print_overview(void);
void print_help(const struct command *command);

#endif

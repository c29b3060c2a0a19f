/* The calls that a replay makes of a real library. */
#ifndef REAL_SCRIPT_H
#define REAL_SCRIPT_H

#include "allocators/manager.h"

/* Sends them all, unless the other end of the socket closes first. */
void send_script(const struct manager_setup *setup, int socket);

#endif

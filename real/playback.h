/* The manager that stands for a real library in a replay. */
#ifndef REAL_PLAYBACK_H
#define REAL_PLAYBACK_H

#include "allocators/manager.h"

struct manager *create_playback(const struct manager_setup *setup);

#endif

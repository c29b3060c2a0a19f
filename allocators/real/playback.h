/* The manager that stands for a real library in a replay. */
#ifndef ALLOCATORS_REAL_PLAYBACK_H
#define ALLOCATORS_REAL_PLAYBACK_H

#include "sim/interface/manager.h"

/* What was prepared for it is a struct library_log of the same run. */
struct manager *create_playback(const struct manager_setup *setup);

#endif

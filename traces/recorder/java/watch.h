#ifndef TRACES_RECORDER_JAVA_WATCH_H
#define TRACES_RECORDER_JAVA_WATCH_H

#include <stdbool.h>

/* Says whether the threads that are entered from now on are recorded. */
void watch_threads(bool watching);

#endif

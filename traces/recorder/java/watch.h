#ifndef TRACES_RECORDER_JAVA_WATCH_H
#define TRACES_RECORDER_JAVA_WATCH_H

enum watch {
    WATCH_NOTHING,
    WATCH_PROGRAM,
    WATCH_COLLECTIONS /* nothing more is added to the trace, but its objects are still followed */
};

/* It applies to the threads that are entered from now on. */
extern enum watch watch;

#endif

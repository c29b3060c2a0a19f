/* Makes a lack of memory in GLib or Jansson an ordinary failure. Left alone, the first aborts and
 * the second goes on with a value missing. */
#ifndef SUPPORT_SHORTAGE_H
#define SUPPORT_SHORTAGE_H

/* For a program, not for a library: it sets handlers for the whole process. */
void fail_when_libraries_lack_memory(void);

#endif

/* This computer, as the text of a machine file. The caller frees it. */
#ifndef SIM_MACHINE_HOST_H
#define SIM_MACHINE_HOST_H

/* Takes some seconds, and replaces what is remembered. */
char *measure_host(void);

/* From the cache folder, or else measured now. */
char *remembered_host(void);

#endif

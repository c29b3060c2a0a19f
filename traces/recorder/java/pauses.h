/* Times the VM's work in a pause on its own roots and tables, which no event shows. */
#ifndef TRACES_RECORDER_JAVA_PAUSES_H
#define TRACES_RECORDER_JAVA_PAUSES_H

/* For each drain of the log once the program has ended, after its collections have been followed.
 */
void time_pauses(void);

/* Of the last young collection, and the last full one. */
void emit_pause_notes(void);

#endif

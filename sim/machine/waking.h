/* The one trial that needs threads. */
#ifndef SIM_MACHINE_WAKING_H
#define SIM_MACHINE_WAKING_H

/* The nanoseconds that it takes to hand a task to two sleeping workers and to hear that both have
 * ended, apart from the task itself. */
double time_waking(void);

#endif

/* Gives a Java VM a collector and a heap, and reads what it logs. */
#ifndef SIM_CONFIRM_VM_H
#define SIM_CONFIRM_VM_H

#include "sim/confirm/trial.h"

/* The VM rounds -Xmx up to this. */
enum { VM_HEAP_GRAIN = 2 << 20 };

bool is_vm_collector(const struct manager_type *type);

/* With commas between. */
const char *vm_collector_names(void);

void set_up_vm(struct trial *trial, const struct contender *contender);

bool ran_out_of_memory(const struct trial *trial);

/* Adds the pauses to the sample. It fails unless the VM used the contender's collector and heap. */
void read_vm_log(const struct trial *trial, const struct contender *contender,
                 struct sample *sample);

#endif

/* Asks the kernel which of the program's pages are in memory, so that a scan reads no others. */
#ifndef TRACES_RECORDER_NATIVE_RESIDENCY_H
#define TRACES_RECORDER_NATIVE_RESIDENCY_H

#include "traces/recorder/native/heap.h"

typedef void range_visitor(Addr start, SizeT bytes);

/* Visits the parts of a block that have been written, or all of a small one. */
void visit_written_parts(const struct block *block, range_visitor *visit);

/* Visits the resident parts of all mappings but the heap that allow that VKI_PROT access. */
void visit_resident_mappings(UInt access, range_visitor *visit);

/* Call after a series of visits. The kernel's table is of one process, so a fork must not keep it.
 */
void close_page_table(void);

#endif

/* The files of a sweep's folder. Only one that heapsim wrote is ever replaced or removed, and that
 * is told from its content, so a folder may be copied or shared. docs/running.md has the rules. */
#ifndef SIM_SWEEP_FOLDER_H
#define SIM_SWEEP_FOLDER_H

#include "support/files.h"

#include <glib.h>

#define POINT_COLUMNS "trace,manager,oracle,heap"
#define PAGING_HEADER POINT_COLUMNS ",ram_bytes,page_faults,cycles\n"
#define PAUSES_HEADER POINT_COLUMNS ",up_to_cycles,pauses\n"
#define UTILISATION_HEADER POINT_COLUMNS ",window_cycles,utilisation\n"
#define MEMORY_HEADER POINT_COLUMNS ",cycles,footprint_bytes,resident_bytes\n"

enum table { RESULTS, PAGING, PAUSES, UTILISATION, MEMORY, MANIFEST, TABLES };

extern const char *const table_names[TABLES];

/* Of all that has been written to it, for the manifest's `checksums`. The caller frees it. */
char *table_checksum(struct output *table);

/* Refuses an input that a sweep would replace. */
void refuse_as_table(const char *folder, const char *input_path);

/* Refuses, as bad usage, a folder in which a new sweep would replace a file that is not heapsim's,
 * or would leave a report of the old one. */
void refuse_foreign_tables(const char *folder);

/* Refuses likewise if a report would replace such a file. */
void refuse_foreign_report(const char *folder);

/* Refuses, as bad usage, a folder whose sweep lacks the trace with that checksum and name. */
void require_swept(const char *folder, const char *checksum, const char *name);

/* Waits until no sweep is replacing its tables there, and no report is being drawn. The folder is
 * held until the descriptor is closed, and exec leaves it open. */
int lock_folder(const char *folder);

/* The names of the present report's files, in an order in which they can be removed: what is left
 * at any step is still recognised. */
GPtrArray *report_files(const char *folder);

/* Puts the tables in place of the last sweep's, and removes that one's report. */
void replace_tables(const char *folder, struct output tables[TABLES]);

#endif

/* Which programs can be recorded, judged from their files. */
#ifndef TRACES_RECORDING_PROGRAMS_H
#define TRACES_RECORDING_PROGRAMS_H

/* Null, or the reason as a clause, which the caller frees. A script goes by its interpreter. */
char *why_unrecordable(const char *path);

/* Null unless the file starts with "#!". The caller frees it. */
char *interpreter_of(const char *path);

#endif

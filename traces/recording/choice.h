/* Which of a command's programs gets its trace kept: the one that allocated the most. */
#ifndef TRACES_RECORDING_CHOICE_H
#define TRACES_RECORDING_CHOICE_H

#include "traces/recording/record.h"
#include "traces/recording/spool.h"

/* One program's time in one process, from a fork or an exec to the next exec or the end. */
struct program_run {
    char *notes;         /* a line each */
    struct spool *spool; /* null if it is not recorded */
    uint64_t allocated_bytes;
    enum message_kind ending; /* MESSAGE_RESUMED while it has announced none */
    char *reason;             /* that came with the ending */
    bool is_first_process;
};

struct choice {
    const struct recording *recording;
    const char *trace_path;
    struct program_run *best; /* so far */
    GPtrArray *names;         /* of the programs that allocated, each once */
    GPtrArray *unrecorded;    /* likewise, of those that could not be recorded */
    uint64_t allocated_bytes; /* by all */
    unsigned runs;            /* that allocated */
    bool is_saved;
};

struct choice choice_start(const struct recording *recording, const char *trace_path);
void choice_free(struct choice *choice);

/* Takes over a run that has ended. */
void offer_run(struct choice *choice, struct program_run *run);

/* Whether a run that is still going on would be chosen if it ended now. */
bool could_be_chosen(const struct choice *choice, const struct program_run *run);

/* Whether a program that cannot be recorded is what the command is for, and so must not even run.
 */
bool is_indispensable(const struct choice *choice, const struct program_run *run);

bool has_chosen_trace(const struct choice *choice);

/* Writes the chosen trace, or fails with the reason that there is none. `outcome` is null while the
 * command is still running. */
void save_choice(struct choice *choice, const struct outcome *outcome);

#endif

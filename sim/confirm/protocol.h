/* What heapsim shares with its three companions in a real run: the meter, the witness and the shim.
 */
#ifndef SIM_CONFIRM_PROTOCOL_H
#define SIM_CONFIRM_PROTOCOL_H

#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>

/* The meter writes its reading to this descriptor. */
enum { READING_DESCRIPTOR = 3 };

struct reading {
    double cpu_seconds, elapsed_seconds;
    uint64_t resident_bytes; /* of the largest process */
    int ending;              /* the command's, as waitpid gives it */
    int start_error;         /* errno, if the command could not be started */
};

/* Names the file to which the witness appends a sighting for each program that loads it. */
#define WITNESS_VARIABLE "HEAPSIM_WITNESS"

#define CXX_LIBRARY "libstdc++.so.6"

enum { NAME_BYTES = 256, FILE_BYTES = 4096, REASON_BYTES = 256, EDIT_BYTES = 1 << 14 };

struct sighting {
    int process;
    bool new_bypasses_malloc; /* C++'s `new` is that of some other allocator */
    char program[NAME_BYTES];
    char malloc_file[FILE_BYTES]; /* with links resolved */
};

/* Names the script that the shim follows: a header, the cues, and CUE_END. */
#define SCRIPT_VARIABLE "HEAPSIM_SCRIPT"

enum cue_kind {
    CUE_END,
    CUE_FREE,
    CUE_MALLOC,
    CUE_CALLOC,
    CUE_REALLOC,
    CUE_COPY /* a realloc whose old block the oracle frees later */
};

enum { USUAL_ALIGNMENT_BITS = 4 };

/* Blocks are named by the tape's slots, which are reused. */
struct cue {
    uint64_t bytes : 48, kind : 8, alignment_bits : 8;
    uint32_t slot, old_slot;
};

static inline unsigned alignment_bits(uint64_t alignment)
{
    unsigned bits = USUAL_ALIGNMENT_BITS;
    while (bits < 63 && UINT64_C(1) << bits < alignment)
        bits++;
    return bits;
}

/* The shim maps it shared, so what it writes there outlasts a crash. */
struct script_header {
    uint64_t slots;
    bool frees_when_asked; /* the cues' frees are the program's own, and wait for its calls */
    bool poisons;
    bool skips_library; /* the malloc library's own allocations are not in the trace */
    char program[NAME_BYTES];
    char edits[EDIT_BYTES]; /* strings, up to an empty one: NAME to unset, NAME=VALUE to set */

    /* Written by the shim. */
    bool was_followed;
    uint64_t allocations, freed_blocks;
    uint64_t late_size_queries; /* malloc_usable_size of a block that was already freed */
    char departure[REASON_BYTES];
};

/* The running program's name as a trace would note it: that of the file given to exec. */
static inline const char *executed_name(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

#endif

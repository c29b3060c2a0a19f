#include "traces/recorder/native/frame_names.h"

#include "traces/recorder/connection.h"

#include <pub_tool_wordfm.h>

enum { NAME_BYTES = 300 };

static WordFM *files_with_lines;
static WordFM *descriptions; /* by instruction */

static WordFM *map_of(WordFM **map)
{
    return *map ? *map : (*map = VG_(newFM)(VG_(malloc), "names", VG_(free), NULL));
}

/* The linker puts this in place of Valgrind's reader of line numbers, which gives up on the whole
 * program over DWARF that is newer than itself. heapsim reads them instead, once for all processes.
 */
void skip_line_numbers(const DebugInfo *file) __asm__("__wrap_vgModuleLocal_read_debuginfo_dwarf3");

void skip_line_numbers(const DebugInfo *file)
{
    VG_(addToFM)(map_of(&files_with_lines), (UWord)file, true);
}

/* Valgrind's own search knows only .text, and tcmalloc's functions have a section of their own. */
const DebugInfo *symbols_at(Addr code)
{
    const NSegment *segment = VG_(am_find_nsegment)(code);
    const DebugInfo *file = segment && segment->kind == SkFileC ? VG_(next_DebugInfo)(NULL) : NULL;
    while (file &&
           VG_(DebugInfo_get_text_avma)(file) - segment->start > segment->end - segment->start)
        file = VG_(next_DebugInfo)(file);
    return file ? file : VG_(find_DebugInfo)(VG_(current_DiEpoch)(), code);
}

static HChar *describe(Addr instruction)
{
    DiEpoch epoch = VG_(current_DiEpoch)();
    const DebugInfo *file = symbols_at(instruction);
    Addr offset = instruction - (file ? VG_(DebugInfo_get_text_bias)(file) : 0);
    HChar text[MESSAGE_TEXT_BYTES];
    const HChar *name, *path;
    if (VG_(get_fnname)(epoch, instruction, &name))
        VG_(snprintf)(text, NAME_BYTES, "%s", name);
    else
        VG_(sprintf)(text, "%#lx", offset);
    HChar *end = text + VG_(strlen)(text);
    if (!VG_(get_objname)(epoch, instruction, &path))
        return VG_(strdup)("name", text);
    int has_lines = VG_(lookupFM)(map_of(&files_with_lines), NULL, NULL, (UWord)file);
    VG_(snprintf)(end, sizeof text - NAME_BYTES, "\n%d\n%s", has_lines, path);
    return VG_(strdup)("name", send_message(MESSAGE_NAME, offset, text, 0).text);
}

const HChar *describe_instruction(Addr instruction)
{
    UWord text;
    if (!VG_(lookupFM)(map_of(&descriptions), NULL, &text, instruction)) {
        text = (UWord)describe(instruction);
        VG_(addToFM)(descriptions, instruction, text);
    }
    return (const HChar *)text;
}

bool has_own_frame(const HChar *frames)
{
    return frames[VG_(strlen)(frames) - 1] == ')' || VG_(strstr)(frames, ") < ");
}

bool is_in_shared_library(const HChar *frames)
{
    const HChar *place = VG_(strrchr)(frames, '[');
    return place && VG_(strstr)(place, ".so");
}

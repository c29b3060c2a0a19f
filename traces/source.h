/* Which of heapsim's own recorders made a trace, if either did. */
#ifndef TRACES_SOURCE_H
#define TRACES_SOURCE_H

#include "traces/notes.h"

#include <glib.h>

enum trace_source { SOURCE_OTHER, SOURCE_NATIVE, SOURCE_JAVA };

static inline enum trace_source source_of(const char *notes)
{
    g_autofree char *source = find_note(notes, "source");
    if (g_strcmp0(source, "native") == 0)
        return SOURCE_NATIVE;
    return g_strcmp0(source, "java") == 0 ? SOURCE_JAVA : SOURCE_OTHER;
}

#endif

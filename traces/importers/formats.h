/* Other tools' formats, as `trace_formats` lists them. docs/importing.md says how each is read. */
#ifndef TRACES_IMPORTERS_FORMATS_H
#define TRACES_IMPORTERS_FORMATS_H

#include "traces/read.h"

#define DECLARE_FORMAT(name)                                                                       \
    void read_##name(struct input *input, event_consumer *consume, void *context);                 \
    bool claims_##name(struct input *input, const char *first_line)

DECLARE_FORMAT(garcosim);
DECLARE_FORMAT(et1);
DECLARE_FORMAT(et3);
DECLARE_FORMAT(rep);
DECLARE_FORMAT(mtrace);
DECLARE_FORMAT(heaptrack);

#endif

#include "sim/commands/python.h"

#include "support/fail.h"
#include "support/files.h"

#include <glib.h>

/* The system's Python is the one that sees the system's matplotlib. */
#define DEFAULT_PYTHON "/usr/bin/python3"

const char *report_python(void)
{
    const char *chosen = g_getenv("HEAPSIM_PYTHON");
    return chosen ? chosen : DEFAULT_PYTHON;
}

void require_report(void)
{
    g_free(companion_path("report"));
    /* With -c, Python would look for modules in the current folder first. */
    const char *command[] = {report_python(), "-B", "-c",
                             "import sys; sys.path = [*filter(None, sys.path)]; import matplotlib",
                             NULL};
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                      &status, NULL) ||
        status)
        fail("the report needs matplotlib, which %s cannot import; " PYTHON_ADVICE, command[0]);
}

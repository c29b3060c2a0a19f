#include "support/shortage.h"

#include "support/fail.h"
#include "support/memory.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>

#define SHORTAGE_WORDS "failed to allocate "

static void take_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                            void *unused)
{
    (void)domain, (void)unused;
    if (!(level & G_LOG_LEVEL_ERROR))
        return;
    const char *words = strstr(message, SHORTAGE_WORDS);
    if (words)
        fail_for_memory(strtoul(words + strlen(SHORTAGE_WORDS), NULL, 10));
    fail("%s", message);
}

/* GLib aborts at once if it has no memory even for its message. */
static void take_abort(int number)
{
    if (errno == ENOMEM)
        fail_for_memory(1);
    raise(number);
}

void fail_when_libraries_lack_memory(void)
{
    json_set_alloc_funcs(g_malloc, g_free);
    g_log_set_handler(
        "GLib", G_LOG_LEVEL_ERROR | G_LOG_LEVEL_DEBUG | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
        take_glib_error, NULL);
    /* The first message allocates, which must not wait until memory has run out. */
    g_log("GLib", G_LOG_LEVEL_DEBUG, "ready");
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = take_abort, .sa_flags = SA_RESETHAND},
              NULL);
}

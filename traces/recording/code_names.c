#include "traces/recording/code_names.h"

#include "support/patterns.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SYSTEM_LIBRARY "^/(usr/)?lib(64)?/.*\\.so"

/* Nobody mends these, and their debugging information is slow to read. */
#define RUNTIME_LIBRARY "/(ld-linux|lib(c|m|gcc_s|stdc\\+\\+)\\.so)[^/]*$"

/* Templates and generics are compiled into the program, so only their source tells whose they are.
 */
#define LIBRARY_SOURCE                                                                             \
    "^/usr/(local/)?include/|^/usr/lib/|/include/c\\+\\+/|^/rust(c|/deps)/|/lib/rustlib/|"         \
    "/library/(core|alloc|std)/src/|/hashbrown[^/]*/src/|/\\.?cargo/(registry|git)/"

enum { MOST_READERS = 64, LONGEST_NAME = 300, LONGEST_LIBRARY_NAME = 100 };

struct reader {
    FILE *questions, *answers;
};

static GHashTable *readers; /* by file */

static void close_reader(void *data)
{
    struct reader *reader = data;
    if (reader->questions) {
        fclose(reader->questions);
        fclose(reader->answers);
    }
    g_free(reader);
}

/* A build may run one path several times, with a new program there each time. */
static struct reader *reader_for(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    g_autofree char *key =
        g_strdup_printf("%ld.%ld %s", status.st_mtim.tv_sec, status.st_mtim.tv_nsec, path);
    if (!readers)
        readers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_reader);
    struct reader *reader = g_hash_table_lookup(readers, key);
    if (reader)
        return reader;
    if (g_hash_table_size(readers) == MOST_READERS)
        g_hash_table_remove_all(readers);
    reader = g_new0(struct reader, 1);
    const char *command[] = {NAMING_PROGRAM, "--functions=short", "--inlines", "--obj", path, NULL};
    /* A recording must not wait for the network. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "DEBUGINFOD_URLS");
    int questions, answers;
    if (g_spawn_async_with_pipes(NULL, (char **)command, environment,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL |
                                     G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                                 NULL, NULL, NULL, &questions, &answers, NULL, NULL))
        *reader = (struct reader){fdopen(questions, "w"), fdopen(answers, "r")};
    g_hash_table_insert(readers, g_steal_pointer(&key), reader);
    return reader;
}

/* A function and a place for each frame, a line each, innermost first. */
static GPtrArray *ask(struct reader *reader, uint64_t offset)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    if (!reader->questions || fprintf(reader->questions, "%#lx\n", offset) < 0 ||
        fflush(reader->questions) != 0)
        return lines;
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, reader->answers) > 0 && *g_strchomp(line))
        g_ptr_array_add(lines, g_strdup(line));
    free(line);
    return lines;
}

/* A compiler may put a source file's path in the name of a lambda. */
static char *without_folders(const char *name)
{
    g_autoptr(GRegex) folders = compile_pattern("(?<= at |@)[^:]*/", 0);
    return g_regex_replace_literal(folders, name, -1, 0, "", 0, NULL);
}

static bool is_like(GRegex **compiled, const char *pattern, const char *text)
{
    if (!*compiled)
        *compiled = compile_pattern(pattern, 0);
    return regex_matches(*compiled, text);
}

static void add_frame(GString *text, const char *function, const char *place, bool is_library)
{
    g_autofree char *name = g_path_get_basename(place);
    g_string_append_printf(text, is_library ? "%s%.*s [%s]" : "%s%.*s (%s)", text->len ? " < " : "",
                           is_library ? LONGEST_LIBRARY_NAME : LONGEST_NAME, function, name);
}

/* Adds nothing unless each frame's place, FILE:LINE:COLUMN, is known. */
static void add_source_frames(GString *text, GPtrArray *lines, const char *symbol, bool is_library)
{
    static GRegex *library_source;
    for (guint index = 0; index + 1 < lines->len; index += 2) {
        char *column = strrchr(lines->pdata[index + 1], ':');
        if (!column || g_str_has_prefix(lines->pdata[index + 1], "??")) {
            g_string_truncate(text, 0);
            return;
        }
        *column = '\0';
        g_autofree char *place = g_canonicalize_filename(lines->pdata[index + 1], "/.");
        bool is_symbol = index + 2 == lines->len && !g_str_has_prefix(symbol, "0x");
        add_frame(text, is_symbol ? symbol : lines->pdata[index], place,
                  is_library || is_like(&library_source, LIBRARY_SOURCE, place));
    }
}

char *name_code(const char *path, bool has_lines, uint64_t offset, const char *symbol)
{
    static GRegex *system_library, *runtime_library;
    bool is_runtime = is_like(&runtime_library, RUNTIME_LIBRARY, path);
    bool is_library = is_runtime || is_like(&system_library, SYSTEM_LIBRARY, path);
    GString *text = g_string_new("");
    if (has_lines && !is_runtime) {
        g_autoptr(GPtrArray) lines = ask(reader_for(path), offset);
        add_source_frames(text, lines, symbol, is_library);
    }
    if (!text->len)
        add_frame(text, symbol, path, is_library);
    g_autofree char *name = g_string_free(text, FALSE);
    return strchr(name, '/') ? without_folders(name) : g_steal_pointer(&name);
}

void stop_naming_code(void)
{
    g_clear_pointer(&readers, g_hash_table_unref);
}

#include "traces/recording/code_names.h"

#include "support/patterns.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The answer for an address has no end of its own, so one for this address follows it. */
#define LAST_ADDRESS "0xffffffffffffffff"

enum { MOST_READERS = 64, LONGEST_NAME = 300 };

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
    const char *command[] = {NAMING_PROGRAM, "--addresses", "--functions",
                             "--inlines",    "--demangle",  "--basenames",
                             "--exe",        path,          NULL};
    int questions, answers;
    if (g_spawn_async_with_pipes(NULL, (char **)command, NULL,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL |
                                     G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                                 NULL, NULL, NULL, &questions, &answers, NULL, NULL))
        *reader = (struct reader){fdopen(questions, "w"), fdopen(answers, "r")};
    g_hash_table_insert(readers, g_steal_pointer(&key), reader);
    return reader;
}

/* The address, and then a function and a place for each frame. */
static GPtrArray *read_answer(FILE *answers)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, answers) > 0 && !g_str_equal(g_strchomp(line), LAST_ADDRESS))
        g_ptr_array_add(lines, g_strdup(line));
    for (int unknown = 0; unknown < 2 && getline(&line, &room, answers) > 0;)
        unknown++;
    free(line);
    return lines;
}

/* A compiler may put a source file's path in the name of a lambda. */
static char *without_folders(const char *name)
{
    g_autoptr(GRegex) folders = compile_pattern("(?<= at |@)[^:]*/", 0);
    return g_regex_replace_literal(folders, name, -1, 0, "", 0, NULL);
}

char *name_code(const char *path, uint64_t offset, const char *symbol)
{
    struct reader *reader = reader_for(path);
    GString *text = g_string_new("");
    if (!reader->questions || fprintf(reader->questions, "%#lx\n" LAST_ADDRESS "\n", offset) < 0 ||
        fflush(reader->questions) != 0)
        return g_string_free(text, FALSE);
    g_autoptr(GPtrArray) lines = read_answer(reader->answers);
    for (guint index = 1; index + 1 < lines->len; index += 2) {
        char *place = lines->pdata[index + 1];
        char *colon = strrchr(place, ':');
        if (!colon || g_str_has_prefix(place, "??") || !g_ascii_isdigit(colon[1])) {
            g_string_truncate(text, 0);
            break;
        }
        colon[strcspn(colon, " ")] = '\0'; /* a discriminator may follow */
        bool is_outermost = index + 2 == lines->len;
        g_string_append_printf(text, "%s%.*s (%s)", text->len ? " < " : "", LONGEST_NAME,
                               is_outermost ? symbol : (char *)lines->pdata[index], place);
    }
    g_autofree char *name = g_string_free(text, FALSE);
    return strchr(name, '/') ? without_folders(name) : g_steal_pointer(&name);
}

void stop_naming_code(void)
{
    g_clear_pointer(&readers, g_hash_table_unref);
}

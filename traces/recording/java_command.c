#include "traces/recording/java_command.h"

enum role { FLAG, VALUE, PROGRAM };

/* Flags may stand between -jar and the archive, but not between --module and its value. */
static enum role role_of(const char *word, gboolean *expects_value)
{
    static const char takes_a_value[] =
        "^(-cp|-classpath|-p|-d|--(class-path|(upgrade-)?module-path|(add|limit|patch)-\\w+|source|"
        "enable-native-access|describe-module))$";
    if (*expects_value) {
        *expects_value = FALSE;
        return VALUE;
    }
    if (*word != '-' || g_regex_match_simple("^(-m|--module(=.*)?)$", word, 0, 0))
        return PROGRAM;
    *expects_value = g_regex_match_simple(takes_a_value, word, 0, 0);
    return FLAG;
}

/* Passes a quoted part of a word. It ends with its line, unless a backslash continues that. */
static const char *pass_quoted(const char *text, GString *word)
{
    char quote = *text++;
    for (; *text && *text != quote && *text != '\n' && *text != '\r'; text++) {
        if (*text == '\\' && (text[1] == '\n' || text[1] == '\r'))
            text += strspn(text + 1, " \t\f\r\n");
        else
            g_string_append_c(word, *text == '\\' && text[1] ? *++text : *text);
    }
    return text + (*text == quote);
}

/* Returns where the next word starts, or null, and moves `text` past it. */
static const char *next_word(const char **text, GString *word)
{
    const char *at = *text;
    while (g_ascii_isspace(*at) || *at == '#')
        at += *at == '#' ? strcspn(at, "\r\n") : 1;
    const char *start = *at ? at : NULL;
    g_string_truncate(word, 0);
    while (*at && !g_ascii_isspace(*at) && *at != '#')
        at = *at == '"' || *at == '\'' ? pass_quoted(at, word)
                                       : (g_string_append_c(word, *at), at + 1);
    *text = at;
    return start;
}

/* Returns where the text names the program, or null. */
static const char *read_text(struct java_command *command, const char *text,
                             gboolean *expects_value)
{
    g_autoptr(GString) word = g_string_new("");
    for (const char *start; text && (start = next_word(&text, word));) {
        enum role role = role_of(word->str, expects_value);
        if (role == PROGRAM && word->str[0] != '@')
            return start;
        if (role == FLAG)
            g_ptr_array_add(command->flags, g_strdup(word->str));
    }
    return NULL;
}

/* Returns whether the file names the program. Java reports one that is missing, and reading a pipe
 * would empty it. */
static gboolean read_file(struct java_command *command, const char *path, gboolean *expects_value)
{
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return FALSE;
    const char *program = read_text(command, text, expects_value);
    if (program) {
        command->file_offset = program - text;
        command->file_text = g_steal_pointer(&text);
    }
    return program != NULL;
}

struct java_command read_java_command(char **words)
{
    struct java_command command = {words, g_ptr_array_new_with_free_func(g_free), words + 1};
    read_text(&command, g_getenv("JAVA_TOOL_OPTIONS"), &(gboolean){0});
    read_text(&command, g_getenv("JDK_JAVA_OPTIONS"), &(gboolean){0});
    for (gboolean expects_value = FALSE; *command.program; command.program++) {
        const char *word = *command.program;
        if (word[0] == '@' && word[1] != '@') {
            if (read_file(&command, word + 1, &expects_value))
                break;
            continue;
        }
        enum role role = role_of(word, &expects_value);
        if (role == PROGRAM)
            break;
        if (role == FLAG)
            g_ptr_array_add(command.flags, g_strdup(word));
    }
    read_text(&command, g_getenv(LAST_OPTIONS_VARIABLE), &(gboolean){0});
    return command;
}

void java_command_clear(struct java_command *command)
{
    g_ptr_array_unref(command->flags);
    g_free(command->file_text);
}

const char *java_program(char **words)
{
    struct java_command command = read_java_command(words);
    g_autoptr(GString) name = g_string_new(*command.program);
    const char *rest = command.file_text ? command.file_text + command.file_offset : NULL;
    if (rest)
        next_word(&rest, name);
    gboolean names_next = g_str_equal(name->str, "-m") || g_str_equal(name->str, "--module");
    if (names_next && !(rest && next_word(&rest, name)))
        g_string_assign(name, command.program[1] ? command.program[1] : "");
    java_command_clear(&command);
    return name->len ? g_intern_string(name->str) : NULL;
}

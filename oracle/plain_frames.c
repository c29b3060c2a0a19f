#include "oracle/plain_frames.h"

#include <glib.h>

/* The space before the place, or null. */
static char *find_place(char *frame)
{
    const char *opening = g_str_has_suffix(frame, ")")   ? " ("
                          : g_str_has_suffix(frame, "]") ? " ["
                                                         : NULL;
    return opening ? g_strrstr(frame, opening) : NULL;
}

static bool starts(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && strncmp(at, prefix, strlen(prefix)) == 0;
}

static bool is_in_word(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* Only brackets of the kind at `at` count, since a < within parentheses may be an operator. */
static char *past_group(char *at, const char *end)
{
    char opening = *at, closing = strchr("<>()[]", opening)[1];
    int depth = 0;
    do
        depth += (*at == opening) - (*at == closing);
    while (++at < end && depth);
    return at;
}

/* An operator's name may hold spaces and brackets, and runs up to its parameters. */
static char *past_operator(char *at, const char *end)
{
    at += strlen("operator");
    if (starts(at, end, "()"))
        return at + 2;
    while (at < end && *at != '(' && !starts(at, end, " <") &&
           !(*at == '<' && (at[-1] == ']' || at[-1] == '=')))
        at++;
    return at;
}

/* Past what the plain name leaves out at `at`, if anything. A group that follows no name is itself
 * a name, as are "(anonymous namespace)" and Rust's "<T as Trait>". */
static char *past_clutter(char *at, const char *end, char previous)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    if (starts(at, end, "[abi:") || ((*at == '<' || *at == '(') && !strchr(" :.", previous)))
        return past_group(at, end);
    if (starts(at, end, " [clone ") || starts(at, end, " <"))
        return past_group(at + 1, end);
    for (size_t index = 0; index < G_N_ELEMENTS(qualifiers); index++)
        if (starts(at, end, qualifiers[index]) && !is_in_word(at[strlen(qualifiers[index])]))
            return at + strlen(qualifiers[index]);
    return at;
}

void make_frame_plain(char *frame)
{
    char *place = find_place(frame);
    if (!place || frame + strcspn(frame, "<([") >= place)
        return;
    g_autoptr(GString) name = g_string_new("");
    for (char *at = frame, *next; at < place; at = next) {
        char previous = name->len ? name->str[name->len - 1] : ' ';
        if ((next = past_clutter(at, place, previous)) > at)
            continue;
        if (starts(at, place, "operator") && !is_in_word(previous) &&
            !is_in_word(at[strlen("operator")]))
            next = past_operator(at, place);
        else
            next = *at == '<' || *at == '(' ? past_group(at, place) : at + 1;
        if (*at == ' ') /* what came before was the return type */
            g_string_truncate(name, 0);
        else
            g_string_append_len(name, at, next - at);
    }
    if (!name->len)
        return;
    memcpy(frame, name->str, name->len);
    memmove(frame + name->len, place, strlen(place) + 1);
}

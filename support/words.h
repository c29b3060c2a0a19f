/* For building a command line. */
#ifndef SUPPORT_WORDS_H
#define SUPPORT_WORDS_H

#include <glib.h>

/* Appends the word, and frees it. */
static inline void add_word(GStrvBuilder *words, char *word)
{
    g_strv_builder_add(words, word);
    g_free(word);
}

#endif

/* Text in the cells of a CSV file. */
#ifndef SUPPORT_CSV_H
#define SUPPORT_CSV_H

#include <stdio.h>
#include <string.h>

/* A leading apostrophe keeps a spreadsheet from taking text for a formula. */
static inline void write_csv_text(FILE *file, const char *text)
{
    const char *quote = strpbrk(text, ",;\"\r\n\t") ? "\"" : "";
    fprintf(file, "%s%s", quote, *text && strchr("=+-@'\t\r", *text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', file);
        putc_unlocked(*text, file);
    }
    fputs(quote, file);
}

#endif

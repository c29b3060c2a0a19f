#include "support/sizes.h"

#include "support/scan.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

#define MAX_SIZE (UINT64_C(1) << 53) /* doubles are exact up to here */

static const char units[] = "KMGT";

const char *scan_decimal(const char *text, double *value)
{
    text = skip_blanks((char *)text);
    size_t length = strspn(text, "0123456789.");
    g_autofree char *digits = g_strndup(text, length);
    char *end;
    *value = g_ascii_strtod(digits, &end);
    return length && !*end ? skip_blanks((char *)text + length) : NULL;
}

bool parse_size(const char *text, uint64_t *bytes)
{
    g_autofree char *upper = g_strstrip(g_ascii_strup(text, -1));
    const char *rest = scan_number(upper, 10, bytes);
    if (rest && !*rest)
        return *bytes <= MAX_SIZE;

    double value;
    rest = scan_decimal(upper, &value);
    if (!rest)
        return false;
    const char *unit = *rest ? strchr(units, *rest) : NULL;
    if (unit) {
        value = round(ldexp(value, 10 * (int)(unit - units + 1)));
        rest += g_str_equal(rest + 1, "IB") ? 2 : 1;
    }
    if ((*rest && !g_str_equal(rest, "B")) || value != floor(value) || value > (double)MAX_SIZE)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

struct size_text format_size(uint64_t bytes)
{
    struct size_text size;
    int power = 0;
    while (units[power] && bytes >> 10 * (power + 1))
        power++;
    if (power)
        snprintf(size.text, sizeof size.text, "%.1f %cB", ldexp((double)bytes, -10 * power),
                 units[power - 1]);
    else
        snprintf(size.text, sizeof size.text, "%lu B", bytes);
    return size;
}

char *spell_size(uint64_t bytes)
{
    int power = bytes ? MIN(__builtin_ctzll(bytes) / 10, 3) : 0;
    return g_strdup_printf("%lu%s", bytes >> 10 * power,
                           (const char *[]){"", "K", "M", "G"}[power]);
}

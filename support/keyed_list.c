#include "support/keyed_list.h"

#include <glib.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, MOST_TO_INSERT = 64 };

static void sort_by_insertion(struct keyed *pairs, size_t count)
{
    for (size_t next = 1, place; next < count; next++) {
        struct keyed pair = pairs[next];
        for (place = next; place && pairs[place - 1].key > pair.key; place--)
            pairs[place] = pairs[place - 1];
        pairs[place] = pair;
    }
}

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t count, uint32_t least,
                          unsigned shift)
{
    size_t places[DIGITS + 1] = {0};
    for (size_t index = 0; index < count; index++)
        places[((from[index].key - least) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t index = 0; index < count; index++)
        to[places[((from[index].key - least) >> shift) % DIGITS]++] = from[index];
}

void keyed_list_sort(struct keyed_list *list)
{
    size_t count = list->pairs.count;
    if (count <= MOST_TO_INSERT) {
        sort_by_insertion(list->pairs.items, count);
        return;
    }
    uint32_t least = UINT32_MAX, most = 0;
    size_t ordered = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t key = list->pairs.items[index].key;
        ordered += key >= most;
        least = MIN(least, key);
        most = MAX(most, key);
    }
    if (ordered == count)
        return;
    array_reserve(list->spare, count);
    struct keyed *from = list->pairs.items, *to = list->spare.items;
    for (unsigned shift = 0; (uint64_t)(most - least) >> shift; shift += DIGIT_BITS) {
        sort_by_digit(from, to, count, least, shift);
        struct keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != list->pairs.items)
        memcpy(list->pairs.items, from, count * sizeof *from);
}

void keyed_list_free(struct keyed_list *list)
{
    array_free(list->pairs);
    array_free(list->spare);
}

void sort_numbers(uint64_t *numbers, size_t count)
{
    struct keyed_list list = {};
    for (size_t index = 0; index < count; index++)
        keyed_list_add(&list, numbers[index], numbers[index] >> 32);
    keyed_list_sort(&list);
    struct keyed *pairs = list.pairs.items;
    for (size_t index = 0; index < count; index++)
        pairs[index] = (struct keyed){pairs[index].value, pairs[index].key};
    keyed_list_sort(&list);
    for (size_t index = 0; index < count; index++)
        numbers[index] = (uint64_t)pairs[index].key << 32 | pairs[index].value;
    keyed_list_free(&list);
}

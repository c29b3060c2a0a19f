#include "sim/tape/calendar.h"

void calendar_add_for_later(struct calendar *calendar, uint32_t clock, uint32_t object)
{
    array_reserve(calendar->later, (size_t)clock / EPOCH_CLOCKS + 1);
    GArray **list = &calendar->later.items[clock / EPOCH_CLOCKS];
    if (!*list)
        *list = g_array_new(FALSE, FALSE, sizeof(struct keyed));
    g_array_append_vals(*list, &(struct keyed){clock, object}, 1);
}

void calendar_next_epoch(struct calendar *calendar)
{
    calendar->appointments.count = 0;
    array_reserve(calendar->later, (size_t)calendar->epoch + 2);
    g_autoptr(GArray) list = g_steal_pointer(&calendar->later.items[++calendar->epoch]);
    for (guint index = 0; list && index < list->len; index++) {
        struct keyed death = g_array_index(list, struct keyed, index);
        calendar_add(calendar, death.key, death.value);
    }
}

void calendar_free(struct calendar *calendar)
{
    array_free(calendar->appointments);
    array_free(calendar->later);
}

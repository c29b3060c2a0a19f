#include "traces/text_writer.h"

#include "support/printer.h"
#include "traces/notes.h"
#include "traces/text_syntax.h"

#include <glib.h>

struct declarations {
    const char *trace_name;
    GPtrArray *sites;
    uint32_t class_count;
};

/* The name as a line holds it. */
static char *escape_name(const struct event *event)
{
    g_autofree char *name = g_strndup(event->data, event->bytes);
    GString *escaped = g_string_new(" ");
    for (const char *at = name; *at; at++) {
        if (starts_hash_word(name, at))
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *at);
    }
    return g_string_free(escaped, FALSE);
}

static void print_class(uint32_t number, const struct object_class *class)
{
    print_number(' ', number);
    if (class->zeroed)
        print_text(" zeroed");
    if (class->alignment)
        printf(" align %u", class->alignment);
    if (class->pointer_count)
        print_text(" pointers");
    for (uint32_t index = 0; index < class->pointer_count; index++)
        print_number(' ', class->pointer_offsets[index]);
    if (class->pointer_array != NO_POINTER_ARRAY)
        printf(" array %u", class->pointer_array);
}

static void print_target(const struct event *event)
{
    print_number(' ', event->target);
    if (event->interior)
        print_number(' ', event->interior);
}

static void print_operands(struct declarations *declared, const struct event *event)
{
    if ((event->kind <= EVENT_REALLOC && event->kind != EVENT_ROOT) || event->kind == EVENT_DISCARD)
        print_number(' ', event->object);
    switch (event->kind) {
    case EVENT_LOAD:
    case EVENT_STORE:
    case EVENT_LAYOUT:
    case EVENT_DISCARD:
    case EVENT_TOUCH:
    case EVENT_RELEASE:
        print_number(' ', event->offset);
        print_number(' ', event->bytes);
        break;
    case EVENT_LINK:
    case EVENT_ROOT:
        print_number(' ', event->kind == EVENT_LINK ? event->offset : event->number);
        print_target(event);
        break;
    case EVENT_REFER:
        print_number(' ', event->object);
        print_number(' ', event->offset);
        print_number(' ', event->target);
        print_text(" ");
        print_text(strength_names[event->interior]);
        break;
    case EVENT_FORGET:
    case EVENT_MISS:
        print_number(' ', event->offset);
        break;
    case EVENT_NEW:
    case EVENT_REALLOC:
        print_number(' ', event->bytes);
        if (event->kind == EVENT_REALLOC)
            print_number(' ', event->target);
        if (event->site)
            fputs_unlocked(g_ptr_array_index(declared->sites, event->site - 1), stdout);
        break;
    case EVENT_THREAD:
    case EVENT_WORK:
    case EVENT_WAIT:
    case EVENT_TRIM:
        print_number(' ', event->number);
        break;
    case EVENT_MALLOPT:
        printf(" %d %d", (int32_t)event->offset, (int32_t)event->bytes);
        break;
    case EVENT_SAMPLE:
    case EVENT_KERNEL:
        for (size_t index = 0; count_names(event->kind)[index]; index++)
            printf(" %s %lu", count_names(event->kind)[index],
                   ((const uint64_t *)event->data)[index]);
        break;
    case EVENT_CLASS:
        print_class(++declared->class_count, event->data);
        break;
    case EVENT_NOTE: {
        g_autofree char *note = escape_name(event);
        print_text(note);
        warn_if_partial(declared->trace_name, skip_blanks(note));
        break;
    }
    default:
        break;
    }
}

static void print_event(void *context, const struct event *event)
{
    struct declarations *declared = context;
    if (event->kind == EVENT_SITE) {
        g_ptr_array_add(declared->sites, escape_name(event));
        return;
    }
    if (event->class_number) {
        print_text(keywords[KEYWORD_AS]);
        print_number(' ', event->class_number);
        print_letter('\n');
    }
    print_text(keywords[event->kind]);
    print_operands(declared, event);
    print_letter('\n');
}

void print_trace(struct input *input)
{
    struct declarations declared = {.trace_name = input->name,
                                    .sites = g_ptr_array_new_with_free_func(g_free)};
    choose_trace_format(input, NULL)->read(input, print_event, &declared);
    g_ptr_array_unref(declared.sites);
}

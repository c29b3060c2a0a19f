/* Passes on the events that someone else's program describes, once the rules have accepted them. */
#ifndef TRACES_BUILDER_H
#define TRACES_BUILDER_H

#include "support/number_map.h"
#include "traces/read.h"
#include "traces/rules.h"

struct trace_builder {
    struct trace_rules rules;
    struct number_map sites; /* by a 64-bit hash of the name, as stacks can run to gigabytes */
    event_consumer *consume;
    void *context;
    void (*reject)(void *origin, char *cause); /* takes over the cause, and does not return */
    void *origin;
};

static inline void builder_add(struct trace_builder *builder, const struct event *event)
{
    char *broken =
        is_sound_access(&builder->rules, event) ? NULL : trace_rules_apply(&builder->rules, event);
    if (broken)
        builder->reject(builder->origin, broken);
    builder->consume(builder->context, event);
}

/* The site's number, declared if the name is new. An empty name is site 0. */
uint32_t builder_site(struct trace_builder *builder, const char *name, size_t bytes);

void builder_free(struct trace_builder *builder);

#endif

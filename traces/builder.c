#include "traces/builder.h"

#include <xxhash.h>

uint32_t builder_site(struct trace_builder *builder, const char *name, size_t bytes)
{
    if (!bytes)
        return 0;
    uint64_t hash = XXH3_64bits(name, bytes);
    uint32_t site = number_map_get(&builder->sites, hash);
    if (site)
        return site;
    builder_add(builder, &(struct event){.kind = EVENT_SITE, .data = name, .bytes = bytes});
    number_map_set(&builder->sites, hash, builder->rules.site_count);
    return builder->rules.site_count;
}

void builder_free(struct trace_builder *builder)
{
    trace_rules_free(&builder->rules);
    number_map_free(&builder->sites);
}

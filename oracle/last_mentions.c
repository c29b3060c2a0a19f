/* Going forwards, each span lists the older objects that it names. Going backwards through those
 * lists, the first to have an object is its last mention. A set of objects is a bitmap over all
 * births, whose pages are given back as they empty. */
#include "oracle/last_mentions.h"

#include "support/bits.h"
#include "traces/binary_reader.h"

enum { SPAN_WORDS = SPAN_CLOCKS / 64, SPANS_BETWEEN_CLEARINGS = 64 };

struct pass {
    ARRAY(uint64_t) named;
    ARRAY(uint32_t) listed; /* in this span: the objects whose bits are set */
    struct buckets older_by_span;
    uint32_t clock;
    uint32_t span_start;
};

static inline void set_bit(uint64_t *bits, uint32_t index)
{
    bits[index / 64] |= UINT64_C(1) << index % 64;
}

/* Without a branch on the object's age, which is hard to predict: a young one counts as null. */
static inline void note_mention(struct pass *pass, uint32_t object)
{
    object = object < pass->span_start ? object : 0;
    if (!is_set(pass->named.items, object)) {
        set_bit(pass->named.items, object);
        array_push(pass->listed, object);
    }
}

static void end_span(struct pass *pass)
{
    uint32_t span = pass->span_start / SPAN_CLOCKS;
    buckets_choose(&pass->older_by_span, span);
    for (size_t index = 0; index < pass->listed.count; index++) {
        buckets_put(&pass->older_by_span, pass->listed.items[index]);
        pass->named.items[pass->listed.items[index] / 64] = 0;
    }
    pass->listed.count = 0;
    pass->span_start += SPAN_CLOCKS;
    if (span % SPANS_BETWEEN_CLEARINGS == 0)
        array_free(pass->named);
    array_reserve(pass->named, (size_t)(span + 1) * SPAN_WORDS);
}

/* Returns false at an event that makes the pass needless, or that the next pass will refuse. */
static bool follow_block(struct pass *pass, const uint64_t *at, const uint64_t *end)
{
    while (at < end) {
        struct event event = {0};
        if (decode_short_access(*at, pass->clock, &event)) {
            note_mention(pass, event.object);
            at++;
            continue;
        }
        at = decode_event(at, pass->clock, &event);
        if (!at || event.kind == EVENT_FREE || event.kind == EVENT_REALLOC ||
            pass->clock == MAX_OBJECTS)
            return false;
        note_mention(pass, event.object);
        note_mention(pass, event.target);
        if (event.kind == EVENT_NEW && ++pass->clock % SPAN_CLOCKS == 0)
            end_span(pass);
    }
    return true;
}

/* A span's bucket has a bit for each of its own objects that a later span names, and then the older
 * objects that it is the last to name. */
static void go_backwards(struct pass *pass, struct buckets *by_span)
{
    uint64_t *named_later = pass->named.items;
    for (size_t span = pass->clock / SPAN_CLOCKS + 1; span--;) {
        /* NOLINTNEXTLINE(*NullPointerArithm): there is a word for every clock */
        uint64_t *own = named_later + span * SPAN_WORDS;
        buckets_choose(by_span, span);
        for (size_t word = 0; word < SPAN_WORDS; word++)
            buckets_put(by_span, own[word]);
        memory_give_back(own, SPAN_WORDS * sizeof *own);
        for (buckets_read(&pass->older_by_span, span); buckets_have_more(&pass->older_by_span);) {
            uint32_t object = buckets_take(&pass->older_by_span);
            if (!is_set(named_later, object))
                buckets_put(by_span, object);
            set_bit(named_later, object);
        }
    }
}

struct last_mentions find_last_mentions(struct input *input)
{
    struct pass pass = {0};
    array_reserve(pass.named, SPAN_WORDS);
    struct last_mentions mentions = {.are_known = true};
    struct binary_reader reader = binary_reader_open(input);
    while (mentions.are_known && binary_reader_next_block(&reader))
        mentions.are_known = follow_block(&pass, reader.words, reader.end);
    binary_reader_close(&reader);
    input_rewind(input);
    if (mentions.are_known) {
        end_span(&pass);
        go_backwards(&pass, &mentions.by_span);
    }
    array_free(pass.named);
    array_free(pass.listed);
    buckets_free(&pass.older_by_span);
    return mentions;
}

void visit_last_mentions(struct last_mentions *mentions, uint32_t span,
                         void (*retire)(void *context, uint32_t object), void *context)
{
    buckets_read(&mentions->by_span, span);
    for (uint32_t word = 0; word < SPAN_WORDS; word++) {
        uint64_t named_later = buckets_take(&mentions->by_span) | (!span && !word); /* null stays */
        for (uint64_t done = ~named_later; done; done &= done - 1)
            retire(context, span * SPAN_CLOCKS + word * 64 + __builtin_ctzll(done));
    }
    while (buckets_have_more(&mentions->by_span)) {
        uint32_t object = buckets_take(&mentions->by_span);
        if (object)
            retire(context, object);
    }
}

void last_mentions_free(struct last_mentions *mentions)
{
    buckets_free(&mentions->by_span);
}

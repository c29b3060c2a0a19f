/* Chooses the accesses of a sampled tape: those that may miss in L1.
 *
 * A word is *covered* if it was accessed lately, or lies between two such words of its window that
 * are at most a line apart, since it then shares a line with one of them under every placement. An
 * access to covered words is left out. So a page's first touch always stays, and with it the
 * footprint. What is lost is the last few places of each LRU order, and the misses of a line that
 * is evicted just after its use. */
#ifndef SIM_TAPE_RECENT_WORDS_H
#define SIM_TAPE_RECENT_WORDS_H

#include "sim/interface/windows.h"

enum {
    SAMPLED_LINE_BYTES = 64,
    RECENT_LINES = 256, /* "lately" is within so many kept accesses, or lines of longer ones */
    RECENT_WINDOW_BITS = 10
};

static_assert(WINDOW_WORDS == 64);

/* Starts as all zeroes. */
struct recent_words {
    uint64_t now;
    struct recent_window {
        uint32_t object, number;
        uint64_t expiry;
        uint64_t covered; /* a bit a word */
    } windows[1 << RECENT_WINDOW_BITS];
};

/* The words of an access, in the window where it starts. */
struct window_words {
    struct recent_window *window;
    uint64_t covered; /* of that window */
    uint64_t words;   /* 0 if the access is long, empty, or leaves the window */
};

static inline struct window_words find_words(struct recent_words *recent, uint32_t object,
                                             uint64_t offset, uint64_t bytes)
{
    uint32_t number = offset / WINDOW_BYTES;
    uint32_t hash = (object + (number << 19)) * UINT32_C(2654435761);
    struct recent_window *window = &recent->windows[hash >> (32 - RECENT_WINDOW_BITS)];
    bool is_current =
        (window->object == object) & (window->number == number) & (window->expiry > recent->now);
    uint64_t first = offset % WINDOW_BYTES, last = first + bytes - 1;
    bool fits = bytes - 1 < SAMPLED_LINE_BYTES && last < WINDOW_BYTES;
    return (struct window_words){
        window, window->covered & -(uint64_t)is_current,
        fits ? (UINT64_C(2) << last / WORD_BYTES) - (UINT64_C(1) << first / WORD_BYTES) : 0};
}

static inline bool are_covered(struct window_words found)
{
    return found.words && !(found.words & ~found.covered);
}

/* For bytes that pass through the caches, and cover nothing. */
static inline void pass_bytes(struct recent_words *recent, uint64_t bytes)
{
    recent->now += 1 + bytes / SAMPLED_LINE_BYTES;
}

static inline void forget_all_words(struct recent_words *recent)
{
    recent->now += RECENT_LINES;
}

/* The gaps of less than a line between the words and the covered ones on either side. */
static inline uint64_t short_gaps(struct window_words found)
{
    constexpr unsigned line_words = SAMPLED_LINE_BYTES / WORD_BYTES;
    unsigned first = __builtin_ctzll(found.words), last = 63 - __builtin_clzll(found.words);
    uint64_t above = found.covered >> last & ((2 << line_words) - 1);
    uint64_t below = found.covered << (63 - first) & ~(UINT64_MAX >> (line_words + 1));
    return ((above & -above) - !!above) << last |
           (below ? ~(UINT64_MAX >> __builtin_clzll(below)) >> (63 - first) : 0);
}

/* Returns whether the access is to go on the tape, and if so covers its words. */
static inline bool keep_access(struct recent_words *recent, uint32_t object, uint64_t offset,
                               uint64_t bytes)
{
    struct window_words found = find_words(recent, object, offset, bytes);
    if (are_covered(found))
        return false;
    if (found.words)
        *found.window = (struct recent_window){object, offset / WINDOW_BYTES,
                                               found.covered ? found.window->expiry
                                                             : recent->now + RECENT_LINES,
                                               found.covered | found.words | short_gaps(found)};
    pass_bytes(recent, bytes);
    return true;
}

#endif

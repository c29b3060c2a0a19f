/* Doug Lea's allocator, version 2.7.2: approximate best fit with boundary tags.
 *
 * Small chunks are freed onto quick lists, still tagged as in use, and merged only in bulk. Others
 * merge with their neighbours at once and wait in the unsorted bin, which the next search files
 * into exact small bins and sorted large ones. What no bin can serve comes off the top chunk, which
 * borders the end of the heap, or from a mapping of its own.
 *
 * Left out: the kernel's time in sbrk and mmap. */
#include "allocators/lea_chunks.h"
#include "collectors/spaces/pages.h"
#include "sim/interface/manager.h"

#include <glib.h>
#include <malloc.h>

enum {
    USUAL_QUICK_REQUEST = 64,
    MOST_QUICK_REQUEST = 80,
    SMALLEST_LARGE_CHUNK = 256,
    SMALL_BINS = SMALLEST_LARGE_CHUNK / 8,
    BINS = 96,
    SMALLEST_OF_LAST_BIN = 14 << 20,
    UNSORTED_BIN = 1,
    USUAL_TRIM_BYTES = 256 << 10,
    MERGE_QUICK_BYTES = USUAL_TRIM_BYTES / 2, /* freeing this much empties the quick lists */
    USUAL_MAP_BYTES = 256 << 10,
    USUAL_MOST_MAPPINGS = 65536,
    MOST_WORDS_ZEROED_SINGLY = 9,
    CLEARED_LINE_BYTES = 64
};

/* What mallopt sets. */
struct tuning {
    uint64_t largest_quick_chunk;
    uint64_t trim_bytes; /* a top chunk this large is cut back */
    uint64_t top_pad;    /* the spare bytes in the top chunk after it has grown or been cut back */
    uint64_t map_bytes;  /* a chunk this large may get a mapping of its own */
    int64_t most_mappings;
};

struct lea {
    struct manager manager;
    address bins, quick_lists; /* in the heap's first page */
    address unsorted;          /* that bin, which most calls use */
    address top, end;
    address last_remainder;
    struct tuning tuning;
    int64_t mapping_count;
    uint32_t bin_map[BINS / 32]; /* a clear bit means an empty bin */
    bool has_quick_chunks;
    uint64_t given_bytes; /* for the census: of the chunks of the heap that the program has */
    struct region mappings;
    struct page_pool pool;
};

INLINE address bin_at(const struct lea *lea, unsigned index)
{
    return lea->bins + index * payload_offset(lea->manager.arena);
}

INLINE address quick_list(const struct lea *lea, uint64_t size)
{
    return lea->quick_lists + size / 8 * pointer_bytes(lea->manager.arena);
}

/* Large bins come four to each doubling. */
INLINE unsigned bin_index(uint64_t size)
{
    if (size < SMALLEST_LARGE_CHUNK)
        return size / 8;
    if (size >= SMALLEST_OF_LAST_BIN)
        return BINS - 1;
    unsigned shift = (63 ^ __builtin_clzll(size)) - 2; /* leaves the top three bits, from 4 to 7 */
    return 4 * shift + 4 + (size >> shift);
}

INLINE void note_given(struct lea *lea, address chunk, int sign)
{
    const struct arena *arena = lea->manager.arena;
    if (SIMULATED && chunk < lea->mappings.base)
        lea->given_bytes += sign * (peek_size(arena, chunk) & ~(uint64_t)SIZE_FLAGS);
}

INLINE void set_top(struct lea *lea, address top)
{
    invariant(top + smallest_chunk(lea->manager.arena) <= lea->end);
    lea->top = top;
    store_size(lea->manager.arena, top, SIZE, (lea->end - top) | PREVIOUS_IN_USE);
}

/* Frees a chunk whose size field is `tag`, and merges it with its free neighbours or the top.
 * Returns the merged chunk's size. */
INLINE uint64_t merge(struct lea *lea, address chunk, uint64_t tag)
{
    struct arena *arena = lea->manager.arena;
    count_one(arena, LEA_FREE);
    address next = chunk + (tag & ~(uint64_t)SIZE_FLAGS);
    invariant(!(tag & MAPPED) && next <= lea->top && peek_size(arena, next) & PREVIOUS_IN_USE);
    if (!(tag & PREVIOUS_IN_USE)) {
        chunk -= load_size(arena, chunk, PREVIOUS_SIZE);
        invariant(peek_size(arena, chunk) & PREVIOUS_IN_USE);
        unlink_chunk(arena, chunk);
    }
    if (next == lea->top) {
        set_top(lea, chunk);
        return lea->end - chunk;
    }
    uint64_t next_size = chunk_size(arena, next);
    if (load_size(arena, next + next_size, SIZE) & PREVIOUS_IN_USE) {
        store_size(arena, next, SIZE, next_size);
    } else {
        unlink_chunk(arena, next);
        next += next_size;
    }
    link_after(arena, lea->unsorted, chunk);
    tag_free(arena, chunk, next - chunk);
    return next - chunk;
}

static OUT_OF_LINE void merge_quick_chunks(struct lea *lea)
{
    struct arena *arena = lea->manager.arena;
    count_one(arena, LEA_EMPTY_QUICK);
    lea->has_quick_chunks = false;
    for (uint64_t size = smallest_chunk(arena); size <= lea->tuning.largest_quick_chunk;
         size += payload_offset(arena)) {
        address chunk = load_reference(arena, quick_list(lea, size));
        if (chunk)
            store_address(arena, quick_list(lea, size), 0);
        for (address next; chunk; chunk = next) {
            count_one(arena, LEA_MERGE_QUICK);
            next = load_link(arena, chunk, FORWARD);
            merge(lea, chunk, load_size(arena, chunk, SIZE));
        }
    }
}

/* Keeps `wanted` of a free chunk's `size` bytes, and makes the rest the only unsorted chunk. */
INLINE address cut(struct lea *lea, address chunk, uint64_t size, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    link_between(arena, lea->unsorted, lea->unsorted, chunk + wanted);
    store_size(arena, chunk, SIZE, wanted | PREVIOUS_IN_USE);
    tag_free(arena, chunk + wanted, size - wanted);
    if (wanted < SMALLEST_LARGE_CHUNK)
        lea->last_remainder = chunk + wanted;
    return chunk;
}

/* Takes a chunk that has just left a sorted bin, and cuts it if the rest would be a chunk. */
INLINE address split(struct lea *lea, address chunk, uint64_t size, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    invariant(size >= wanted && peek_size(arena, chunk) == (size | PREVIOUS_IN_USE));
    invariant(peek_reference(arena, field_of(arena, lea->unsorted, FORWARD)) == lea->unsorted);
    if (size - wanted < smallest_chunk(arena)) {
        tag_in_use(arena, chunk, size);
        return chunk;
    }
    count_one(arena, LEA_SPLIT);
    return cut(lea, chunk, size, wanted);
}

/* Puts a free chunk in its bin. A large bin runs from its largest chunk forward to its smallest. */
INLINE void file_chunk(struct lea *lea, address chunk, uint64_t size)
{
    struct arena *arena = lea->manager.arena;
    count_one(arena, LEA_SORT);
    unsigned index = bin_index(size);
    address before = bin_at(lea, index);
    address last = index < SMALL_BINS ? before : load_link(arena, before, BACKWARD);
    if (last != before && size < chunk_size(arena, last)) {
        before = last;
    } else if (last != before) {
        for (address next; size < chunk_size(arena, next = load_link(arena, before, FORWARD));
             before = next)
            count_one(arena, LEA_STEP);
    }
    link_after(arena, before, chunk);
    lea->bin_map[index / 32] |= 1U << index % 32;
}

/* Files the unsorted chunks, oldest first, until one fits exactly. Runs of small requests carve up
 * one remainder instead, which keeps objects that are made together adjacent. */
INLINE address take_unsorted(struct lea *lea, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    address bin = lea->unsorted;
    for (address chunk; (chunk = load_link(arena, bin, BACKWARD)) != bin;) {
        uint64_t size = chunk_size(arena, chunk);
        address backward = load_link(arena, chunk, BACKWARD);
        if (wanted < SMALLEST_LARGE_CHUNK && backward == bin && chunk == lea->last_remainder &&
            size > wanted + smallest_chunk(arena)) {
            count_one(arena, LEA_CARVE);
            return cut(lea, chunk, size, wanted);
        }
        unlink_last(arena, bin, backward);
        if (size == wanted) {
            tag_in_use(arena, chunk, size);
            return chunk;
        }
        file_chunk(lea, chunk, size);
    }
    return 0;
}

/* Unlinks and returns the bin's last chunk, which is its smallest, or 0 if it has none. */
INLINE address take_last(struct lea *lea, unsigned index)
{
    struct arena *arena = lea->manager.arena;
    address bin = bin_at(lea, index);
    address chunk = load_link(arena, bin, BACKWARD);
    if (chunk == bin)
        return 0;
    count_one(arena, LEA_FIT);
    unlink_last(arena, bin, load_link(arena, chunk, BACKWARD));
    return chunk;
}

/* Takes `wanted` bytes from the bin's smallest chunk that has them, or returns 0. */
INLINE address take_from_bin(struct lea *lea, unsigned index, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    address bin = bin_at(lea, index);
    for (address chunk = bin; (chunk = load_link(arena, chunk, BACKWARD)) != bin;) {
        uint64_t size = chunk_size(arena, chunk);
        invariant(bin_index(size) == index);
        if (size >= wanted) {
            count_one(arena, LEA_FIT);
            unlink_chunk(arena, chunk);
            return split(lea, chunk, size, wanted);
        }
        count_one(arena, LEA_STEP);
    }
    return 0;
}

INLINE address take_from_later_bin(struct lea *lea, unsigned first, uint64_t wanted)
{
    count_one(lea->manager.arena, LEA_SEARCH);
    uint32_t mask = UINT32_MAX << first % 32;
    for (unsigned word = first / 32; word < BINS / 32; word++, mask = UINT32_MAX) {
        for (uint32_t bits; (bits = lea->bin_map[word] & mask);) {
            count_one(lea->manager.arena, LEA_TRY_BIN);
            address chunk = take_last(lea, 32 * word + __builtin_ctz(bits));
            if (chunk)
                return split(lea, chunk, chunk_size(lea->manager.arena, chunk), wanted);
            lea->bin_map[word] ^= bits & -bits;
        }
    }
    return 0;
}

static uint64_t mapping_pages(const struct lea *lea, uint64_t size)
{
    return pages_for(size + pointer_bytes(lea->manager.arena));
}

/* A mapped chunk's "previous size" is its distance from the mapping's start. */
static OUT_OF_LINE address map_chunk(struct lea *lea, uint64_t size)
{
    uint64_t pages = mapping_pages(lea, size);
    address chunk = pages_acquire(&lea->mappings, pages, 1);
    lea->mapping_count++;
    arena_map(lea->manager.arena, chunk, pages * PAGE_BYTES);
    store_size(lea->manager.arena, chunk, PREVIOUS_SIZE, 0);
    store_size(lea->manager.arena, chunk, SIZE, pages * PAGE_BYTES | MAPPED);
    return chunk;
}

static OUT_OF_LINE void unmap_chunk(struct lea *lea, address chunk, uint64_t size)
{
    uint64_t lead = load_size(lea->manager.arena, chunk, PREVIOUS_SIZE);
    invariant(chunk >= lea->mappings.base && (lead + size) % PAGE_BYTES == 0);
    pages_release(&lea->mappings, chunk - lead, (lead + size) / PAGE_BYTES);
    lea->mapping_count--;
}

/* Ends the heap at the first page boundary that leaves the top chunk `bytes` to give, and `pad`
 * more as far as the arena has addresses for them. */
static OUT_OF_LINE void move_end(struct lea *lea, uint64_t bytes, uint64_t pad)
{
    struct arena *arena = lea->manager.arena;
    address end = lea->top + bytes + smallest_chunk(arena);
    if (end > lea->mappings.base)
        arena_exhausted(arena);
    end = align_up(end + MIN(pad, lea->mappings.base - end), PAGE_BYTES);
    if (end < lea->end)
        arena_give_back(arena, end, lea->end - end);
    else if (lea->end)
        arena_map(arena, lea->end, end - lea->end);
    lea->end = end;
    set_top(lea, lea->top);
}

INLINE bool top_can_give(const struct lea *lea, uint64_t bytes)
{
    return lea->end - lea->top >= bytes + smallest_chunk(lea->manager.arena);
}

/* Gives back the top chunk's pages, but for `pad` bytes. */
static void trim_top(struct lea *lea, uint64_t pad)
{
    if (pad < lea->end - lea->top - smallest_chunk(lea->manager.arena))
        move_end(lea, 0, pad);
}

static OUT_OF_LINE address take_chunk(struct lea *lea, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    count_one(arena, LEA_MALLOC);
    unsigned index = bin_index(wanted);
    address chunk;
    if (index < SMALL_BINS && (chunk = take_last(lea, index))) {
        tag_in_use(arena, chunk, wanted);
        return chunk;
    }
    if (index >= SMALL_BINS && lea->has_quick_chunks)
        merge_quick_chunks(lea);
    if ((chunk = take_unsorted(lea, wanted)) ||
        (index >= SMALL_BINS && (chunk = take_from_bin(lea, index, wanted))) ||
        (chunk = take_from_later_bin(lea, index + 1, wanted)))
        return chunk;

    if (!top_can_give(lea, wanted)) {
        if (lea->has_quick_chunks) {
            merge_quick_chunks(lea);
            return take_chunk(lea, wanted);
        }
        if (wanted >= lea->tuning.map_bytes && lea->mapping_count < lea->tuning.most_mappings)
            return map_chunk(lea, wanted);
        move_end(lea, wanted, lea->tuning.top_pad);
    }
    count_one(arena, LEA_TOP);
    chunk = lea->top;
    store_size(arena, chunk, SIZE, wanted | PREVIOUS_IN_USE);
    set_top(lea, chunk + wanted);
    return chunk;
}

static OUT_OF_LINE void free_slowly(struct lea *lea, address chunk, uint64_t tag)
{
    if (tag & MAPPED) {
        unmap_chunk(lea, chunk, tag & ~(uint64_t)SIZE_FLAGS);
    } else if (merge(lea, chunk, tag) >= MERGE_QUICK_BYTES) {
        if (lea->has_quick_chunks)
            merge_quick_chunks(lea);
        if (lea->end - lea->top >= lea->tuning.trim_bytes)
            trim_top(lea, lea->tuning.top_pad);
    }
}

static void release(struct manager *manager, address object)
{
    struct lea *lea = (struct lea *)manager;
    struct arena *arena = manager->arena;
    address chunk = object - payload_offset(arena);
    uint64_t tag = load_size(arena, chunk, SIZE);
    if (tag > (lea->tuning.largest_quick_chunk | PREVIOUS_IN_USE)) {
        free_slowly(lea, chunk, tag);
        return;
    }
    count_one(arena, LEA_QUICK_FREE);
    address list = quick_list(lea, tag);
    store_link(arena, chunk, FORWARD, load_reference(arena, list));
    store_address(arena, list, chunk);
    lea->has_quick_chunks = true;
}

/* Makes an unmapped chunk in use end after `kept` of its `size` bytes, if the rest is a chunk. */
static void free_tail(struct lea *lea, address chunk, uint64_t size, uint64_t kept)
{
    struct arena *arena = lea->manager.arena;
    count_one(arena, LEA_TRIM);
    invariant(kept <= size && chunk + size <= lea->top);
    if (size - kept < smallest_chunk(arena))
        kept = size;
    store_size(arena, chunk, SIZE, kept | (load_size(arena, chunk, SIZE) & PREVIOUS_IN_USE));
    tag_in_use(arena, chunk, size);
    if (kept < size) {
        store_size(arena, chunk + kept, SIZE, (size - kept) | PREVIOUS_IN_USE);
        release(&lea->manager, chunk + kept + payload_offset(arena));
    }
}

/* Takes more than enough, and frees what lies before and after the aligned part. */
static OUT_OF_LINE address take_aligned_chunk(struct lea *lea, uint64_t wanted, uint64_t alignment)
{
    struct arena *arena = lea->manager.arena;
    address start = take_chunk(lea, align_up(wanted + alignment + smallest_chunk(arena), 16));
    uint64_t tag = load_size(arena, start, SIZE);
    uint64_t lead = -(start + payload_offset(arena)) & (alignment - 1);
    lead += lead && lead < smallest_chunk(arena) ? alignment : 0;
    uint64_t size = (tag & ~(uint64_t)SIZE_FLAGS) - lead;
    if (tag & MAPPED) {
        store_size(arena, start + lead, PREVIOUS_SIZE, lead);
        store_size(arena, start + lead, SIZE, size | MAPPED);
        return start + lead;
    }
    if (lead) {
        store_size(arena, start + lead, SIZE, size | PREVIOUS_IN_USE);
        store_size(arena, start, SIZE, lead | (tag & PREVIOUS_IN_USE));
        release(&lea->manager, start + payload_offset(arena));
    }
    free_tail(lea, start + lead, size, wanted);
    return start + lead;
}

/* Zeroes whole words, at least a line of them, as memset does: with the widest stores. */
static OUT_OF_LINE void clear_lines(struct arena *arena, address start, uint64_t bytes)
{
    typedef char __attribute__((vector_size(CLEARED_LINE_BYTES), aligned(1), may_alias)) line;
    count_one(arena, LEA_CLEAR);
    count_many(arena, LEA_CLEAR_LINE, divide_up(bytes, sizeof(line)));
    touch_range(arena, start, bytes);
    if (SIMULATED && bytes >= FRESH_PAGES_BYTES) {
        arena_write_sparsely(arena, start, 0, bytes);
        return;
    }
    char *last = arena->memory + start + bytes - sizeof(line);
    for (char *at = arena->memory + start; at < last; at += sizeof(line))
        *(line *)at = (line){0};
    *(line *)last = (line){0};
}

/* Zeroes a payload, unless it is a mapping, which comes zeroed. If it ends inside a word, that word
 * is charged but not written, since the next chunk's tag may share it. */
INLINE void zero_payload(struct lea *lea, address object, uint64_t bytes)
{
    if (object >= lea->mappings.base)
        return;
    if (bytes > MOST_WORDS_ZEROED_SINGLY * WORD_BYTES)
        clear_lines(lea->manager.arena, object, bytes & -WORD_BYTES);
    else
        zero_words(lea->manager.arena, object, MAX(bytes & -WORD_BYTES, WORD_BYTES));
    if (bytes % WORD_BYTES)
        touch(lea->manager.arena, object + bytes - 1);
}

/* Returns a chunk of at least `wanted` bytes, from a quick list if it can. */
INLINE address find_chunk(struct lea *lea, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    address chunk = wanted <= lea->tuning.largest_quick_chunk
                        ? load_reference(arena, quick_list(lea, wanted))
                        : 0;
    if (!chunk)
        return take_chunk(lea, wanted);
    count_one(arena, LEA_QUICK_MALLOC);
    store_address(arena, quick_list(lea, wanted), load_link(arena, chunk, FORWARD));
    return chunk;
}

INLINE address hand_over(struct lea *lea, address chunk)
{
    invariant(chunk % payload_offset(lea->manager.arena) == 0);
    note_given(lea, chunk, 1);
    return chunk + payload_offset(lea->manager.arena);
}

/* calloc and memalign. They are apart from malloc, whose quick path then saves no registers. */
static OUT_OF_LINE address allocate_specially(struct lea *lea, const struct shape *shape,
                                              uint64_t wanted)
{
    address object = hand_over(lea, unlikely(shape->alignment > payload_offset(lea->manager.arena))
                                        ? take_aligned_chunk(lea, wanted, shape->alignment)
                                        : find_chunk(lea, wanted));
    if (shape->zeroed)
        zero_payload(lea, object, shape->bytes);
    return object;
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    (void)identity;
    struct lea *lea = (struct lea *)manager;
    uint64_t wanted = chunk_size_for(manager->arena, shape->bytes);
    if (shape->zeroed | shape->alignment)
        return allocate_specially(lea, shape, wanted);
    return hand_over(lea, find_chunk(lea, wanted));
}

/* Resizes a mapped chunk as mremap does: its pages stay, or move without being copied. */
static address remap(struct lea *lea, address chunk, uint64_t size, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    uint64_t lead = load_size(arena, chunk, PREVIOUS_SIZE);
    uint64_t pages = mapping_pages(lea, lead + wanted);
    uint64_t old_pages = (lead + size) / PAGE_BYTES;
    address start = chunk - lead;
    if (pages > old_pages)
        arena_call_system(arena);
    if (pages < old_pages)
        pages_release(&lea->mappings, start + pages * PAGE_BYTES, old_pages - pages);
    if (pages > old_pages && !pages_extend(&lea->mappings, chunk + size, pages - old_pages)) {
        start = pages_acquire(&lea->mappings, pages, 1);
        arena_move_pages(arena, start, chunk - lead, old_pages * PAGE_BYTES);
        pages_release(&lea->mappings, chunk - lead, old_pages);
    }
    store_size(arena, start + lead, PREVIOUS_SIZE, lead);
    store_size(arena, start + lead, SIZE, (pages * PAGE_BYTES - lead) | MAPPED);
    return start + lead + payload_offset(arena);
}

/* Grows a chunk that has no room after it, by taking a new one. If that starts where the old one
 * ends, as when the heap has grown for it, the two are joined and nothing is copied. */
static address grow_elsewhere(struct lea *lea, address chunk, uint64_t size, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    address object = chunk + payload_offset(arena);
    address taken = find_chunk(lea, wanted);
    if (taken == chunk + size) {
        free_tail(lea, chunk, size + chunk_size(arena, taken), wanted);
        return object;
    }
    arena_mimic_copy(arena, taken + payload_offset(arena), object, size - pointer_bytes(arena));
    release(&lea->manager, object);
    return taken + payload_offset(arena);
}

INLINE address resize_chunk(struct manager *manager, address object, uint64_t bytes)
{
    struct lea *lea = (struct lea *)manager;
    struct arena *arena = manager->arena;
    count_one(arena, LEA_RESIZE);
    address chunk = object - payload_offset(arena);
    uint64_t tag = load_size(arena, chunk, SIZE);
    uint64_t size = tag & ~(uint64_t)SIZE_FLAGS;
    uint64_t wanted = chunk_size_for(arena, bytes);
    address next = chunk + size;
    if (tag & MAPPED)
        return remap(lea, chunk, size, wanted);
    if (size < wanted && next == lea->top) {
        if (!top_can_give(lea, wanted - size))
            return grow_elsewhere(lea, chunk, size, wanted);
        store_size(arena, chunk, SIZE, wanted | (tag & PREVIOUS_IN_USE));
        set_top(lea, chunk + wanted);
        return object;
    }
    if (size < wanted) {
        size += chunk_size(arena, next);
        if (size < wanted || load_size(arena, chunk + size, SIZE) & PREVIOUS_IN_USE)
            return grow_elsewhere(lea, chunk, next - chunk, wanted);
        unlink_chunk(arena, next);
    }
    free_tail(lea, chunk, size, wanted);
    return object;
}

static void take_back(struct manager *manager, address object)
{
    note_given((struct lea *)manager, object - payload_offset(manager->arena), -1);
    release(manager, object);
}

static address resize(struct manager *manager, address object, uint64_t bytes)
{
    address chunk = object - payload_offset(manager->arena);
    note_given((struct lea *)manager, chunk, -1);
    address resized = resize_chunk(manager, object, bytes);
    note_given((struct lea *)manager, resized - payload_offset(manager->arena), 1);
    return resized;
}

/* As mallopt does, it ignores what it does not know. A negative threshold is never reached. */
static void tune(struct lea *lea, int parameter, int value)
{
    struct tuning *tuning = &lea->tuning;
    if (parameter == M_MXFAST && value >= 0 && value <= MOST_QUICK_REQUEST)
        tuning->largest_quick_chunk = value ? chunk_size_for(lea->manager.arena, value) : 0;
    else if (parameter == M_TRIM_THRESHOLD)
        tuning->trim_bytes = value;
    else if (parameter == M_TOP_PAD && value >= 0)
        tuning->top_pad = value;
    else if (parameter == M_MMAP_THRESHOLD)
        tuning->map_bytes = value;
    else if (parameter == M_MMAP_MAX)
        tuning->most_mappings = value;
}

static void take_notice(struct manager *manager, enum notice notice, uint64_t value)
{
    struct lea *lea = (struct lea *)manager;
    if (notice != NOTICE_TRIM && notice != NOTICE_MALLOPT)
        return;
    if (lea->has_quick_chunks)
        merge_quick_chunks(lea);
    if (notice == NOTICE_TRIM)
        trim_top(lea, value);
    else
        tune(lea, (int)(value >> 32), (int)value);
}

static bool take_census(const struct manager *manager, struct census *census)
{
    const struct lea *lea = (const struct lea *)manager;
    const struct arena *arena = manager->arena;
    address start = lea->bins + PAGE_BYTES;
    census->header_bytes = pointer_bytes(arena);
    census->storage = (int64_t)lea->given_bytes + region_bytes(&lea->mappings);
    census->external = (int64_t)(lea->top - start - lea->given_bytes);
    census->reserve = (int64_t)arena_resident_bytes(arena, lea->top, lea->end);
    census->untouched = (int64_t)(lea->top - start - arena_resident_bytes(arena, start, lea->top)) +
                        region_untouched_bytes(&lea->mappings);
    return true;
}

static void destroy(struct manager *manager)
{
    pool_free(&((struct lea *)manager)->pool);
    g_free(manager);
}

static struct manager *create(const struct manager_setup *setup)
{
    struct arena *arena = setup->arena;
    struct lea *lea = g_new0(struct lea, 1);
    lea->manager = (struct manager){.arena = arena,
                                    .mutator = setup->mutator,
                                    .allocate = allocate,
                                    .free = SIMULATED ? take_back : release,
                                    .resize = resize,
                                    .notice = take_notice,
                                    .heeds_only_tuning = true,
                                    .take_census = take_census,
                                    .destroy = destroy};
    lea->tuning = (struct tuning){.largest_quick_chunk = chunk_size_for(arena, USUAL_QUICK_REQUEST),
                                  .trim_bytes = USUAL_TRIM_BYTES,
                                  .map_bytes = USUAL_MAP_BYTES,
                                  .most_mappings = USUAL_MOST_MAPPINGS};
    lea->bins = arena_carve(arena, 1);
    lea->unsorted = bin_at(lea, UNSORTED_BIN);
    lea->quick_lists = bin_at(lea, BINS + 1);
    lea->pool = (struct page_pool){.arena = arena, .limit = INT64_MAX};
    region_start(&lea->mappings, &lea->pool, REGION_LARGE, 3);
    arena->maps_as_it_goes = true;
    pool_open(&lea->pool);
    arena_expect_dense(arena, lea->bins, arena->capacity);
    for (unsigned index = UNSORTED_BIN; index < BINS; index++) {
        store_link(arena, bin_at(lea, index), FORWARD, bin_at(lea, index));
        store_link(arena, bin_at(lea, index), BACKWARD, bin_at(lea, index));
    }
    lea->top = lea->bins + PAGE_BYTES;
    move_end(lea, 0, 0);
    return &lea->manager;
}

DEFINE_MANAGER(lea, .name = "lea", .rank = 10, .kind = ALLOCATOR,
               .summary = "Doug Lea's malloc 2.7.2", .create = create, .operations = own_operations)

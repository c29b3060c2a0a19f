/* Doug Lea's allocator, version 2.7.2: approximate best fit with boundary tags.
 *
 * Small chunks are freed onto quick lists, still tagged as in use, and merged only in bulk. Others
 * merge with their neighbours at once and wait in the unsorted bin, which the next search files
 * into exact small bins and sorted large ones. What no bin can serve comes off the top chunk, which
 * borders the end of the heap, or from a mapping of its own.
 *
 * Left out: the kernel's time in sbrk and mmap, and the cap on the number of mappings. */
#include "allocators/lea_chunks.h"
#include "collectors/spaces/pages.h"
#include "sim/interface/manager.h"

#include <glib.h>

enum {
    LARGEST_QUICK_REQUEST = 64,
    SMALLEST_LARGE_CHUNK = 256,
    SMALL_BINS = SMALLEST_LARGE_CHUNK / 8,
    BINS = 96,
    UNSORTED_BIN = 1,
    TRIM_BYTES = 256 << 10,
    MERGE_QUICK_BYTES = TRIM_BYTES / 2, /* freeing this much empties the quick lists */
    MAP_BYTES = 256 << 10
};

struct lea {
    struct manager manager;
    address bins, quick_lists; /* in the heap's first page */
    address top, end;
    address last_remainder;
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

INLINE uint64_t largest_quick_chunk(const struct arena *arena)
{
    return chunk_size_for(arena, LARGEST_QUICK_REQUEST);
}

/* Large bins come four to each doubling. */
INLINE unsigned bin_index(uint64_t size)
{
    if (size < SMALLEST_LARGE_CHUNK)
        return size / 8;
    unsigned doublings = 63 - __builtin_clzll(size / SMALLEST_LARGE_CHUNK);
    return MIN(SMALL_BINS + 4 * doublings + (size >> (doublings + 6) & 3), BINS - 1);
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
    link_after(arena, bin_at(lea, UNSORTED_BIN), chunk);
    tag_free(arena, chunk, next - chunk);
    return next - chunk;
}

static OUT_OF_LINE void merge_quick_chunks(struct lea *lea)
{
    struct arena *arena = lea->manager.arena;
    count_one(arena, LEA_EMPTY_QUICK);
    lea->has_quick_chunks = false;
    for (uint64_t size = smallest_chunk(arena); size <= largest_quick_chunk(arena);
         size += payload_offset(arena)) {
        address chunk = load_reference(arena, quick_list(lea, size));
        store_reference(arena, quick_list(lea, size), 0);
        for (address next; chunk; chunk = next) {
            count_one(arena, LEA_MERGE_QUICK);
            next = load_link(arena, chunk, FORWARD);
            merge(lea, chunk, load_size(arena, chunk, SIZE));
        }
    }
}

/* Keeps `wanted` bytes of a free chunk that is in no bin. The rest becomes unsorted. */
INLINE address split(struct lea *lea, address chunk, uint64_t size, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    invariant(size >= wanted && peek_size(arena, chunk) == (size | PREVIOUS_IN_USE));
    if (size - wanted < smallest_chunk(arena)) {
        tag_in_use(arena, chunk, size);
        return chunk;
    }
    count_one(arena, LEA_SPLIT);
    link_after(arena, bin_at(lea, UNSORTED_BIN), chunk + wanted);
    store_size(arena, chunk, SIZE, wanted | PREVIOUS_IN_USE);
    tag_free(arena, chunk + wanted, size - wanted);
    if (wanted < SMALLEST_LARGE_CHUNK)
        lea->last_remainder = chunk + wanted;
    return chunk;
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
    address bin = bin_at(lea, UNSORTED_BIN);
    for (address chunk; (chunk = load_link(arena, bin, BACKWARD)) != bin;) {
        uint64_t size = chunk_size(arena, chunk);
        bool carves = wanted < SMALLEST_LARGE_CHUNK && chunk == lea->last_remainder &&
                      size > wanted + smallest_chunk(arena) &&
                      load_link(arena, chunk, BACKWARD) == bin;
        unlink_chunk(arena, chunk);
        if (carves || size == wanted)
            return split(lea, chunk, size, wanted);
        file_chunk(lea, chunk, size);
    }
    return 0;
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
            address chunk = take_from_bin(lea, 32 * word + __builtin_ctz(bits), wanted);
            if (chunk)
                return chunk;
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
    store_size(lea->manager.arena, chunk, PREVIOUS_SIZE, 0);
    store_size(lea->manager.arena, chunk, SIZE, pages * PAGE_BYTES | MAPPED);
    return chunk;
}

static OUT_OF_LINE void unmap_chunk(struct lea *lea, address chunk, uint64_t size)
{
    uint64_t lead = load_size(lea->manager.arena, chunk, PREVIOUS_SIZE);
    invariant(chunk >= lea->mappings.base && (lead + size) % PAGE_BYTES == 0);
    pages_release(&lea->mappings, chunk - lead, (lead + size) / PAGE_BYTES);
}

/* Ends the heap at the first page boundary that leaves the top chunk `bytes` to give. */
static OUT_OF_LINE void move_end(struct lea *lea, uint64_t bytes)
{
    struct arena *arena = lea->manager.arena;
    address end = align_up(lea->top + bytes + smallest_chunk(arena), PAGE_BYTES);
    if (end > lea->mappings.base)
        arena_exhausted(arena);
    if (end < lea->end)
        arena_give_back(arena, end, lea->end - end);
    lea->end = end;
    set_top(lea, lea->top);
}

INLINE bool top_can_give(const struct lea *lea, uint64_t bytes)
{
    return lea->end - lea->top >= bytes + smallest_chunk(lea->manager.arena);
}

static OUT_OF_LINE address take_chunk(struct lea *lea, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    count_one(arena, LEA_MALLOC);
    unsigned index = bin_index(wanted);
    address chunk;
    if (index < SMALL_BINS && (chunk = take_from_bin(lea, index, wanted)))
        return chunk;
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
        if (wanted >= MAP_BYTES)
            return map_chunk(lea, wanted);
        move_end(lea, wanted);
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
        if (lea->end - lea->top >= TRIM_BYTES)
            move_end(lea, 0);
    }
}

static void release(struct manager *manager, address object)
{
    struct lea *lea = (struct lea *)manager;
    struct arena *arena = manager->arena;
    address chunk = object - payload_offset(arena);
    uint64_t tag = load_size(arena, chunk, SIZE);
    if (tag > (largest_quick_chunk(arena) | PREVIOUS_IN_USE)) {
        free_slowly(lea, chunk, tag);
        return;
    }
    count_one(arena, LEA_QUICK_FREE);
    address list = quick_list(lea, tag);
    store_link(arena, chunk, FORWARD, load_reference(arena, list));
    store_reference(arena, list, chunk);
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

/* Zeroes a payload, unless it is a mapping, which comes zeroed. If it ends inside a word, that word
 * is charged but not written, since the next chunk's tag may share it. */
INLINE void zero_payload(struct lea *lea, address object, uint64_t bytes)
{
    if (object >= lea->mappings.base)
        return;
    zero_words(lea->manager.arena, object, MAX(bytes & -WORD_BYTES, WORD_BYTES));
    if (bytes % WORD_BYTES)
        touch(lea->manager.arena, object + bytes - 1);
}

static address allocate(struct manager *manager, const struct shape *shape, uint64_t identity)
{
    (void)identity;
    struct lea *lea = (struct lea *)manager;
    struct arena *arena = manager->arena;
    uint64_t wanted = chunk_size_for(arena, shape->bytes);
    address chunk;
    if (unlikely(shape->alignment > payload_offset(arena))) {
        chunk = take_aligned_chunk(lea, wanted, shape->alignment);
    } else if (wanted <= largest_quick_chunk(arena) &&
               (chunk = load_reference(arena, quick_list(lea, wanted)))) {
        count_one(arena, LEA_QUICK_MALLOC);
        store_reference(arena, quick_list(lea, wanted), load_link(arena, chunk, FORWARD));
    } else {
        chunk = take_chunk(lea, wanted);
    }
    invariant(chunk % payload_offset(arena) == 0 && peek_size(arena, chunk) >= wanted);
    note_given(lea, chunk, 1);
    if (shape->zeroed)
        zero_payload(lea, chunk + payload_offset(arena), shape->bytes);
    return chunk + payload_offset(arena);
}

/* Resizes a mapped chunk as mremap does: its pages stay, or move without being copied. */
static address remap(struct lea *lea, address chunk, uint64_t size, uint64_t wanted)
{
    struct arena *arena = lea->manager.arena;
    uint64_t lead = load_size(arena, chunk, PREVIOUS_SIZE);
    uint64_t pages = mapping_pages(lea, lead + wanted);
    uint64_t old_pages = (lead + size) / PAGE_BYTES;
    address start = chunk - lead;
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
            return 0;
        store_size(arena, chunk, SIZE, wanted | (tag & PREVIOUS_IN_USE));
        set_top(lea, chunk + wanted);
        return object;
    }
    if (size < wanted) {
        size += chunk_size(arena, next);
        if (size < wanted || load_size(arena, chunk + size, SIZE) & PREVIOUS_IN_USE)
            return 0;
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
    note_given((struct lea *)manager, chunk, 1);
    return resized;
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
                                    .take_census = take_census,
                                    .destroy = destroy};
    lea->bins = arena_carve(arena, 1);
    lea->quick_lists = bin_at(lea, BINS + 1);
    lea->pool = (struct page_pool){.arena = arena, .limit = INT64_MAX};
    region_start(&lea->mappings, &lea->pool, REGION_LARGE, 3);
    pool_open(&lea->pool);
    arena_expect_dense(arena, lea->bins, arena->capacity);
    for (unsigned index = UNSORTED_BIN; index < BINS; index++) {
        store_link(arena, bin_at(lea, index), FORWARD, bin_at(lea, index));
        store_link(arena, bin_at(lea, index), BACKWARD, bin_at(lea, index));
    }
    lea->top = lea->bins + PAGE_BYTES;
    move_end(lea, 0);
    return &lea->manager;
}

DEFINE_MANAGER(lea, .name = "lea", .rank = 10, .kind = ALLOCATOR,
               .summary = "Doug Lea's malloc 2.7.2", .create = create, .operations = own_operations)

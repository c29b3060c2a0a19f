#include "traces/recorder/native/heap.h"

#include "traces/event.h"

enum {
    GRAIN = 16,
    STEPS_A_DOUBLING = 4,
    SIZE_CLASSES = 160,
    LARGEST_SMALL_BYTES = CHUNK_BYTES / 2,
    LARGEST_MOVED_BYTES = 8 << 10,   /* by every realloc */
    LARGEST_CLEARED_BYTES = 1 << 20, /* a larger block is zeroed by giving its pages back */
    /* String routines read up to four vectors before or past even a short string. A gap after
     * each block keeps them from seeming to use a neighbour. */
    GAP_BYTES = 128,
    /* A block is not reused while it is among the last ones freed, so that a use of it shows. */
    QUARANTINE_BLOCKS = 1024
};

typedef uint64_t grain __attribute__((vector_size(GRAIN)));

struct chunk *chunks;
Word allocated_blocks;

static Addr unused = HEAP_START + CHUNK_BYTES;
static struct block *free_lists[SIZE_CLASSES];
static struct block *quarantine[QUARANTINE_BLOCKS];
static SizeT births, frees;

void heap_open(void)
{
    reserve_for_program(HEAP_START, HEAP_BYTES);
    chunks = reserve_table(HEAP_BYTES / CHUNK_BYTES * sizeof *chunks);
}

/* The classes are 4, 5, 6 and 7 grains, times each power of two. */
static SizeT spacing_of(UInt size_class)
{
    return (SizeT)(STEPS_A_DOUBLING + size_class % STEPS_A_DOUBLING) * GRAIN
           << size_class / STEPS_A_DOUBLING;
}

static UInt class_of(SizeT spacing)
{
    SizeT grains = (spacing - 1) / GRAIN;
    UInt doublings = 61 - __builtin_clzl(grains);
    return doublings * STEPS_A_DOUBLING + (grains >> doublings) - STEPS_A_DOUBLING + 1;
}

/* A block is aligned to the largest power of two that divides its class's spacing. */
static SizeT alignment_of(UInt size_class)
{
    return spacing_of(size_class) & -spacing_of(size_class);
}

static bool refill(UInt size_class)
{
    SizeT spacing = spacing_of(size_class);
    SizeT bytes = VG_ROUNDUP(spacing, CHUNK_BYTES);
    Addr start = VG_ROUNDUP(unused, LARGER(alignment_of(size_class), CHUNK_BYTES));
    if (start + bytes > HEAP_START + HEAP_BYTES)
        return false;
    unused = start + bytes;

    bool small = spacing <= LARGEST_SMALL_BYTES;
    SizeT count = small ? CHUNK_BYTES / spacing : 1;
    /* One more stands for the chunk's unused tail. */
    struct block *blocks = VG_(calloc)("blocks", count + 1, sizeof *blocks);
    for (SizeT index = 0; index < count; index++)
        blocks[index] = (struct block){.start = start + index * spacing,
                                       .size_class = size_class,
                                       .next_free = index + 1 < count ? &blocks[index + 1] : NULL};
    for (Addr chunk = start; chunk < unused; chunk += CHUNK_BYTES)
        chunks[(chunk - HEAP_START) >> CHUNK_BITS] =
            (struct chunk){blocks, small ? (UINT64_C(1) << 32) / spacing + 1 : 0};
    free_lists[size_class] = blocks;
    return true;
}

/* Pages that were never written stay so, since a window's starting heap is judged by that. */
static void clear(Addr start, SizeT bytes)
{
    for (grain *next = (grain *)start; (Addr)next < start + bytes; next++)
        if (bytes <= VKI_PAGE_SIZE || ((*next)[0] | (*next)[1]))
            *next = (grain){0};
}

struct block *heap_allocate(SizeT bytes, SizeT alignment)
{
    if (bytes > MAX_OBJECT_BYTES || alignment > MAX_ALIGNMENT)
        return NULL;
    UInt size_class = class_of(bytes + GAP_BYTES);
    while (alignment_of(size_class) < alignment)
        size_class++;
    if (!free_lists[size_class] && !refill(size_class))
        return NULL;
    struct block *block = free_lists[size_class];
    free_lists[size_class] = block->next_free;
    block->bytes = bytes;
    if (block->was_used && spacing_of(size_class) <= LARGEST_CLEARED_BYTES)
        clear(block->start, bytes);
    block->was_used = true;
    block->holds_frames = false;
    block->birth = births++;
    allocated_blocks++;
    return block;
}

bool heap_can_grow(const struct block *block, SizeT bytes, SizeT alignment)
{
    return block->bytes > LARGEST_MOVED_BYTES && bytes >= block->bytes &&
           bytes <= spacing_of(block->size_class) - GAP_BYTES &&
           alignment <= alignment_of(block->size_class);
}

void heap_grow(struct block *block, SizeT bytes)
{
    SizeT cleared = VG_ROUNDUP(block->bytes, GRAIN);
    if (bytes > cleared && spacing_of(block->size_class) <= LARGEST_CLEARED_BYTES)
        clear(block->start + cleared, bytes - cleared);
    block->bytes = bytes;
    block->birth = births++;
}

void visit_blocks(void (*visit)(struct block *block))
{
    for (Addr start = HEAP_START; start < unused; start += CHUNK_BYTES) {
        struct block *block = chunks[(start - HEAP_START) >> CHUNK_BITS].blocks;
        for (; block && block->start >= start; block++)
            if (block->bytes)
                visit(block);
    }
}

void heap_copy(const struct block *to, const struct block *from)
{
    const grain *source = (const grain *)from->start;
    for (SizeT index = 0; index * GRAIN < SMALLER(to->bytes, from->bytes); index++)
        if (source[index][0] | source[index][1])
            ((grain *)to->start)[index] = source[index];
}

static void make_reusable(struct block *block)
{
    block->next_free = free_lists[block->size_class];
    free_lists[block->size_class] = block;
}

void heap_free(struct block *block)
{
    SizeT spacing = spacing_of(block->size_class);
    block->bytes = 0;
    allocated_blocks--;
    if (spacing > LARGEST_CLEARED_BYTES)
        release_pages(block->start, spacing);
    /* A large block waits only for the next of its class, so that few of them are ever idle. */
    static struct block *last_freed[SIZE_CLASSES];
    struct block **place = spacing > VKI_PAGE_SIZE ? &last_freed[block->size_class]
                                                   : &quarantine[frees++ % QUARANTINE_BLOCKS];
    if (*place)
        make_reusable(*place);
    *place = block;
}

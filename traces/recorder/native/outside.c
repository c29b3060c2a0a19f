#include "traces/recorder/native/outside.h"

#include "traces/recorder/emit.h"
#include "traces/recorder/mutator.h"

enum {
    EPOCH_INSTRUCTIONS = 1 << 22,
    FAULT_AROUND_PAGES = 16, /* a read of a file maps this many, from an aligned start */
    GROUP_PAGES = 512
};

#define PAGES (MAPPED_LIMIT / VKI_PAGE_SIZE)

struct page {
    uint32_t number; /* one more than its number in the trace; 0 unless it is resident */
    uint32_t epoch;  /* of its last report */
    uint8_t flag;    /* set by code that holds the page's address */
    bool has_flag;
    bool is_clean_file;
    bool holds_frames;
};

static struct page *pages;
static uint16_t *residents_in_group; /* so that a sparse range is released quickly */
static uint64_t recent[RECENT_LINES];
static uint32_t *flagged, flagged_count;
static uint32_t *free_numbers, free_count, numbers_made;
static uint32_t epoch = 1, epoch_start;

/* The next event, which grows while adjacent numbers follow. */
static struct run {
    enum event_kind kind;
    uint32_t first, end;
} run;

void outside_open(void)
{
    pages = reserve_table(PAGES * sizeof *pages);
    residents_in_group = reserve_table(PAGES / GROUP_PAGES * sizeof *residents_in_group);
    flagged = reserve_table(PAGES * sizeof *flagged);
    free_numbers = reserve_table(PAGES * sizeof *free_numbers);
}

static void emit_run(void)
{
    if (run.end > run.first)
        EMIT(run.kind == EVENT_TOUCH ? EVENT_TOUCH : EVENT_RELEASE,
             .offset = (run.first - 1) * VKI_PAGE_SIZE,
             .bytes = (run.end - run.first) * VKI_PAGE_SIZE);
    run = (struct run){0};
}

static void add_to_run(enum event_kind kind, uint32_t number)
{
    if (kind == run.kind && number == run.end) {
        run.end++;
    } else if (kind == run.kind && number + 1 == run.first) {
        run.first--;
    } else {
        emit_run();
        run = (struct run){kind, number, number + 1};
    }
}

static void report_use(struct page *page)
{
    if (page->epoch != epoch)
        add_to_run(EVENT_TOUCH, page->number);
    page->epoch = epoch;
}

static void make_resident(UWord index, bool is_clean_file)
{
    struct page *page = &pages[index];
    if (page->number)
        return;
    page->number = free_count ? free_numbers[--free_count] : ++numbers_made;
    page->is_clean_file = is_clean_file;
    residents_in_group[index / GROUP_PAGES]++;
    report_use(page);
}

/* Null unless the program has mapped the page. */
static const NSegment *segment_of(UWord index)
{
    const NSegment *segment = VG_(am_find_nsegment)(index * VKI_PAGE_SIZE);
    return segment && segment->kind & (SkAnonC | SkFileC | SkShmC) ? segment : NULL;
}

/* A read of anonymous memory that was never written finds the kernel's one page of zeroes. */
static void fault(UWord index, bool writes)
{
    const NSegment *segment = segment_of(index);
    if (segment && (writes || segment->kind == SkShmC)) {
        mutator.kernel.fresh_pages++;
        make_resident(index, false);
    } else if (segment && segment->kind == SkFileC) {
        mutator.kernel.file_faults++;
        UWord start = VG_ROUNDDN(index, FAULT_AROUND_PAGES);
        UWord last = SMALLER(start + FAULT_AROUND_PAGES - 1, segment->end / VKI_PAGE_SIZE);
        for (index = LARGER(start, segment->start / VKI_PAGE_SIZE); index <= last; index++)
            make_resident(index, true);
    }
}

ALWAYS_INLINE void use_pages(Addr start, SizeT bytes, bool writes)
{
    for (UWord index = start / VKI_PAGE_SIZE;
         index < PAGES && index * VKI_PAGE_SIZE < start + bytes; index++) {
        struct page *page = &pages[index];
        if (page->number)
            report_use(page);
        else
            fault(index, writes);
        mutator.kernel.fresh_pages += page->is_clean_file && writes;
        page->is_clean_file &= !writes;
    }
}

void read_outside(Addr start, SizeT bytes)
{
    use_pages(start, bytes, false);
}

void write_outside(Addr start, SizeT bytes)
{
    use_pages(start, bytes, true);
}

void use_line_outside(Addr address)
{
    uint64_t line = address >> RECENT_LINE_SHIFT;
    if (recent[line % RECENT_LINES] == line)
        return;
    recent[line % RECENT_LINES] = line;
    uint32_t number = address < MAPPED_LIMIT ? pages[address / VKI_PAGE_SIZE].number : 0;
    if (!number)
        return;
    emit_run();
    EMIT(EVENT_MISS, .offset = (number - 1) * VKI_PAGE_SIZE +
                               VG_ROUNDDN(address % VKI_PAGE_SIZE, 1 << RECENT_LINE_SHIFT));
}

void adopt_outside(Addr start, SizeT bytes)
{
    const NSegment *segment = segment_of(start / VKI_PAGE_SIZE);
    for (Addr page = start; page < SMALLER(start + bytes, MAPPED_LIMIT); page += VKI_PAGE_SIZE)
        make_resident(page / VKI_PAGE_SIZE, segment->kind == SkFileC && !segment->hasW);
}

/* Code is translated just before it first runs, which stands for the first use. */
static uint8_t *flag_of(Addr address)
{
    UWord index = address / VKI_PAGE_SIZE;
    if (index >= PAGES)
        return NULL;
    read_outside(address, 1);
    if (!pages[index].has_flag)
        flagged[flagged_count++] = index;
    pages[index].has_flag = true;
    return &pages[index].flag;
}

const struct page_watch outside_watch = {recent, flag_of};

static void end_epoch(void)
{
    for (const uint32_t *index = flagged; index < flagged + flagged_count; index++) {
        if (pages[*index].flag)
            read_outside(*index * VKI_PAGE_SIZE, 1);
        pages[*index].flag = 0;
    }
    VG_(memset)(recent, 0, sizeof recent);
    epoch++;
    epoch_start = access_log.progress;
}

void report_outside(void)
{
    if (UNLIKELY((int32_t)((uint32_t)access_log.progress - epoch_start) >= EPOCH_INSTRUCTIONS))
        end_epoch();
    if (UNLIKELY(run.end))
        emit_run();
}

/* Goes downwards, so that released numbers come back in ascending order. */
static void visit_residents(Addr start, SizeT bytes, void (*visit)(UWord index, Long shift),
                            Long shift)
{
    UWord first = start / VKI_PAGE_SIZE;
    for (UWord end = SMALLER(VG_PGROUNDUP(start + bytes) / VKI_PAGE_SIZE, PAGES); end-- > first;) {
        if (!residents_in_group[end / GROUP_PAGES])
            end = VG_ROUNDDN(end, GROUP_PAGES);
        else if (pages[end].number)
            visit(end, shift);
    }
    VG_(memset)(recent, 0, sizeof recent);
    emit_run();
}

static void vacate(UWord index)
{
    pages[index] = (struct page){.has_flag = pages[index].has_flag};
    residents_in_group[index / GROUP_PAGES]--;
}

static void release(UWord index, Long unused)
{
    (void)unused;
    add_to_run(EVENT_RELEASE, pages[index].number);
    free_numbers[free_count++] = pages[index].number;
    vacate(index);
}

static void release_if_clean_file(UWord index, Long unused)
{
    if (pages[index].is_clean_file)
        release(index, unused);
}

static void move(UWord index, Long shift)
{
    struct page *page = &pages[index + shift];
    bool has_flag = page->has_flag;
    *page = pages[index];
    page->has_flag = has_flag;
    residents_in_group[(index + shift) / GROUP_PAGES]++;
    vacate(index);
}

void release_outside(Addr start, SizeT bytes)
{
    visit_residents(start, bytes, release, 0);
}

void release_file_pages(void)
{
    visit_residents(0, MAPPED_LIMIT, release_if_clean_file, 0);
}

void move_outside(Addr from, Addr to, SizeT bytes)
{
    release_outside(to, bytes);
    if (to + bytes <= MAPPED_LIMIT)
        visit_residents(from, bytes, move, (Long)(to - from) / (Long)VKI_PAGE_SIZE);
}

void note_frames_outside(Addr address)
{
    if (address < MAPPED_LIMIT)
        pages[address / VKI_PAGE_SIZE].holds_frames = true;
}

bool holds_frames_outside(Addr address)
{
    return address < MAPPED_LIMIT && pages[address / VKI_PAGE_SIZE].holds_frames;
}

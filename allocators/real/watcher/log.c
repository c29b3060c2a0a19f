/* Turns the rewriter's records into the log, and sends it. */
#include "allocators/real/watcher/watcher.h"
#include "traces/recorder/core/sampler.h"

#define NO_GRAIN UINT64_MAX

static struct chunk chunk;
static Int descriptor;
static UInt grain_shift;
static uint64_t last_grain = NO_GRAIN; /* to touch it again at once would change nothing */
static uint64_t counted_progress;

void log_open(UInt grain)
{
    descriptor = hide_descriptor(LOG_DESCRIPTOR);
    grain_shift = grain ? __builtin_ctz(grain) : 0;
    instrument_open();
}

void log_mapping(Addr end)
{
    if (end <= MAPPED_LIMIT)
        chunk.address_limit = LARGER(chunk.address_limit, end);
}

static void send_chunk(void)
{
    const char *end = (const char *)(chunk.words + chunk.count);
    for (const char *next = (const char *)&chunk; next < end;) {
        /* NOLINTNEXTLINE(*PointerSub): both point into the chunk */
        Int sent = VG_(write)(descriptor, next, (Int)(end - next));
        if (sent <= 0 && sent != -VKI_EINTR)
            VG_(exit)(1);
        next += LARGER(sent, 0);
    }
    chunk.count = 0;
}

static void add_note(enum note_kind kind, UInt instructions, const UWord *operands)
{
    if (chunk.count + 1 + 2 * MOST_OPERANDS > CHUNK_WORDS)
        send_chunk();
    chunk.words[chunk.count++] = NOTE_FLAG | kind << NOTE_KIND_SHIFT | instructions;
    for (UInt index = 0; index < operand_count(kind); index++) {
        chunk.words[chunk.count++] = operands[index];
        chunk.words[chunk.count++] = operands[index] >> 32;
    }
    last_grain = NO_GRAIN;
}

void log_code_pages(UWord pages)
{
    add_note(NOTE_CODE, 0, (UWord[MOST_OPERANDS]){pages});
}

/* An access to the grain of the one before adds no word, though a store makes that one a store. */
ALWAYS_INLINE void add_access(uint64_t grain, bool only_reads)
{
    uint64_t word = 2 * grain + only_reads;
    if (UNLIKELY(word >= NOTE_FLAG)) {
        add_note(NOTE_ACCESS, 0, (UWord[MOST_OPERANDS]){word});
    } else if (grain == last_grain) {
        chunk.words[chunk.count - 1] &= word;
    } else {
        if (UNLIKELY(chunk.count == CHUNK_WORDS))
            send_chunk();
        chunk.words[chunk.count++] = word;
        last_grain = grain;
    }
}

static void add_accesses(const struct access *access, const struct access *end)
{
    for (; access < end; access++) {
        Addr last = access->address + access->tag.bytes - 1;
        bool is_loaders = in_range(watch.loader, access->tag.instruction);
        if (in_range(watch.stack, access->address))
            continue;
        if (last >= chunk.address_limit) {
            if (!is_loaders)
                variables_see_load(access->address, access->tag.instruction);
            continue;
        }
        bool only_reads = !files_use(access->address) && access->tag.kind == ACCESS_LOAD;
        if (is_loaders)
            continue;
        for (uint64_t grain = access->address >> grain_shift; grain <= last >> grain_shift; grain++)
            add_access(grain, only_reads);
    }
}

void drain_log(void)
{
    uint32_t instructions = 0;
    if (watch.running == watch.watched) {
        add_accesses(access_log.records, access_log.next);
        instructions = access_log.progress - counted_progress;
    }
    watch.instructions += instructions;
    struct core_sample sample;
    if (follow_flow(instructions, &sample))
        for (UWord index = 0; index < SAMPLE_FIELDS; index++)
            add_note(NOTE_SAMPLE, 0, (UWord[MOST_OPERANDS]){index, ((uint64_t *)&sample)[index]});
    counted_progress = access_log.progress;
    access_log.next = access_log.records;
}

void log_caller_note(enum note_kind kind, const UWord *operands)
{
    for (; watch.instructions > MOST_NOTED_INSTRUCTIONS;
         watch.instructions -= MOST_NOTED_INSTRUCTIONS)
        add_note(NOTE_WORK, MOST_NOTED_INSTRUCTIONS, operands);
    add_note(kind, watch.instructions, operands);
    watch.instructions = 0;
    if (kind == NOTE_READY)
        restart_sampling();
    if (kind == NOTE_END) {
        chunk.is_last = true;
        send_chunk();
    }
}

void log_kernel_note(enum note_kind kind, const UWord *operands)
{
    drain_log();
    add_note(kind, 0, operands);
}

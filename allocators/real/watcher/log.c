/* Turns the rewriter's records into the log, and sends it. */
#include "allocators/real/watcher/watcher.h"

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
    access_log.next = access_log.records = reserve_table(LOG_ROOM_RECORDS * sizeof(struct access));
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

ALWAYS_INLINE void add_access(uint64_t grain)
{
    if (UNLIKELY(grain >= NOTE_FLAG)) {
        add_note(NOTE_ACCESS, 0, (UWord[MOST_OPERANDS]){grain << grain_shift});
    } else {
        if (UNLIKELY(chunk.count == CHUNK_WORDS))
            send_chunk();
        chunk.words[chunk.count] = grain;
        chunk.count += grain != last_grain;
    }
    last_grain = grain;
}

static void add_accesses(const struct access *access, const struct access *end)
{
    for (; access < end; access++) {
        Addr last = access->address + access->tag.bytes - 1;
        if (last >= chunk.address_limit || in_range(watch.stack, access->address) ||
            in_range(watch.loader, access->tag.instruction))
            continue;
        for (uint64_t grain = access->address >> grain_shift; grain <= last >> grain_shift; grain++)
            add_access(grain);
    }
}

void drain_log(void)
{
    if (watch.running == watch.watched) {
        add_accesses(access_log.records, access_log.next);
        watch.instructions += (uint32_t)(access_log.progress - counted_progress);
    }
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

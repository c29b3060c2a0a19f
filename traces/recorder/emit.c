#include "traces/recorder/emit.h"

#include "traces/recorder/connection.h"

#include <pub_tool_deduppoolalloc.h>

enum { SITE_BYTES = 32768 };

struct emitter emitter;
struct ring *ring;

static ULong blocks_sent;
static DedupPoolAlloc *site_names;

static void start_block(void)
{
    emitter.next = ring->blocks[blocks_sent % RING_BLOCKS];
    emitter.end = emitter.next + BLOCK_WORDS;
}

void emit_open(void)
{
    if (!ring) {
        ring = reserve_table(sizeof *ring);
        site_names = VG_(newDedupPA)(1 << 20, 1, VG_(malloc), "sites", VG_(free));
    }
    share_table(ring, sizeof *ring, send_message(MESSAGE_OPEN, VG_(getpid)(), "", 0).descriptor);
    blocks_sent = 0;
    start_block();
}

void emit_next_block(void)
{
    send_message(MESSAGE_BLOCK, BLOCK_WORDS - (emitter.end - emitter.next), "", RING_BLOCKS - 1);
    blocks_sent++;
    start_block();
}

uint32_t emit_allocation(uint64_t bytes, uint32_t site, uint32_t class_number, uint32_t old_object)
{
    if (emitter.clock == MAX_OBJECTS)
        abandon("the program allocates more than the %u objects that a trace can hold",
                MAX_OBJECTS);
    if (old_object)
        EMIT(EVENT_REALLOC, .bytes = bytes, .site = site, .target = old_object);
    else
        EMIT(EVENT_NEW, .bytes = bytes, .site = site, .class_number = class_number);
    ring->allocated_bytes += bytes;
    return ++emitter.clock;
}

/* The length of the printable UTF-8 character at `text`, or 0 if there is none. */
static UInt character_bytes(const UChar *text)
{
    static const UInt least_code[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f;
    UInt bytes = __builtin_clz(~((UInt)*text << 24));
    if (bytes < 2 || bytes > 4)
        return 0;
    UInt code = *text & 0x7f >> bytes;
    for (UInt index = 1; index < bytes; index++) {
        if (text[index] >> 6 != 2)
            return 0;
        code = code << 6 | (text[index] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least_code[bytes] && code <= 0x10ffff && !surrogate ? bytes : 0;
}

uint32_t emit_site(const HChar *name)
{
    HChar line[SITE_BYTES];
    UInt length = VG_(snprintf)(line, sizeof line, "%s", name);
    length = SMALLER(length, sizeof line - 1);
    for (UInt index = 0; index < length;) {
        UInt bytes = character_bytes((UChar *)line + index);
        if (!bytes)
            line[index++] = '?';
        index += bytes;
    }
    Bool is_new;
    uint32_t site = VG_(allocStrDedupPA)(site_names, line, &is_new);
    if (is_new)
        EMIT(EVENT_SITE, .data = line, .bytes = length);
    return site;
}

const HChar *site_name(uint32_t site)
{
    return VG_(indexEltNumber)(site_names, site);
}

uint32_t emit_class(const struct object_class *class)
{
    static uint32_t classes;
    EMIT(EVENT_CLASS, .data = class,
         .bytes = sizeof *class + class->pointer_count * sizeof *class->pointer_offsets);
    return ++classes;
}

void emit_text_note(const HChar *note)
{
    EMIT(EVENT_NOTE, .data = note, .bytes = VG_(strlen)(note));
}

void emit_note(const HChar *key, ULong value)
{
    HChar note[100];
    VG_(snprintf)(note, sizeof note, "%s %llu", key, value);
    emit_text_note(note);
}

#include "traces/recorder/java/methods.h"

enum {
    FIRST_VERSION_WITHOUT_ZERO_BYTES = 20, /* in its compressed numbers */
    FIRST_VERSION_WITH_DATA_APART = 23,    /* from a compiled method's code */
    HAS_LINE_TABLE = 1,
    NAME_BYTES = 180
};

struct place_record { /* HotSpot's PcDesc */
    Int code_offset, scope_offset, unused[2];
};

struct debug_tables {
    Addr code;
    const struct place_record *records, *records_end;
    const UChar *scopes;
    const Addr *methods; /* from number 1 */
};

static struct range generated_code;

static struct layout {
    SizeT fixed_part, fixed_bytes, pool, pool_bytes, holder, source_index;
    SizeT name_index, code_bytes, flags;
} layout;

void methods_open(void)
{
    Addr low = FIELD(Addr, vm_field("CodeCache", "_low_bound"), 0);
    generated_code =
        (struct range){low, FIELD(Addr, vm_field("CodeCache", "_high_bound"), 0) - low};
    layout =
        (struct layout){vm_field("Method", "_constMethod"),
                        vm_bytes("ConstMethod"),
                        vm_field("ConstMethod", "_constants"),
                        vm_bytes("ConstantPool"),
                        vm_field("ConstantPool", "_pool_holder"),
                        vm_field("ConstantPool", "_source_file_name_index"),
                        vm_field("ConstMethod", "_name_index"),
                        vm_field("ConstMethod", "_code_size"),
                        vm_field("ConstMethod", vm.version == 17 ? "_flags" : "_flags._flags")};
}

bool in_generated_code(Addr instruction)
{
    return in_range(generated_code, instruction);
}

/* Each use looks its field up once, since the VM's table is searched from its start. */
#define OFFSET(type, name)                                                                         \
    ({                                                                                             \
        static Addr offset = NO_VM_FIELD;                                                          \
        offset == NO_VM_FIELD ? offset = vm_field(type, name) : offset;                            \
    })

/* A code heap has a byte for each segment, which says how many to go back towards its block's
 * first. */
static Addr find_blob(Addr instruction)
{
    enum { FREE_SEGMENT = 0xff };
    static SizeT header_bytes;
    if (!header_bytes)
        header_bytes = vm_bytes("HeapBlock");
    Addr heaps = FIELD(Addr, OFFSET("CodeCache", "_heaps"), 0);
    SizeT low_offset = OFFSET("VirtualSpace", "_low");
    for (Int index = 0; index < FIELD(Int, heaps, OFFSET("GrowableArrayBase", "_len")); index++) {
        Addr heap = FIELD(Addr *, heaps, OFFSET("GrowableArray<int>", "_data"))[index];
        Addr memory = heap + OFFSET("CodeHeap", "_memory");
        Addr low = FIELD(Addr, memory, low_offset);
        if (instruction < low ||
            instruction >= FIELD(Addr, memory, OFFSET("VirtualSpace", "_high")))
            continue;
        const UChar *map = FIELD(UChar *, heap + OFFSET("CodeHeap", "_segmap"), low_offset);
        Int shift = FIELD(Int, heap, OFFSET("CodeHeap", "_log2_segment_size"));
        SizeT segment = (instruction - low) >> shift;
        if (map[segment] == FREE_SEGMENT)
            return 0;
        while (map[segment])
            segment -= map[segment];
        return low + (segment << shift) + header_bytes;
    }
    return 0;
}

static struct debug_tables tables_of(Addr blob)
{
    Int records = FIELD(Int, blob, OFFSET("nmethod", "_scopes_pcs_offset"));
    if (vm.version < FIRST_VERSION_WITH_DATA_APART)
        return (struct debug_tables){
            FIELD(Addr, blob, OFFSET("CodeBlob", "_code_begin")), (void *)(blob + records),
            (void *)(blob + FIELD(Int, blob, OFFSET("nmethod", "_dependencies_offset"))),
            FIELD(UChar *, blob, OFFSET("CompiledMethod", "_scopes_data_begin")),
            (void *)(blob + FIELD(Int, blob, OFFSET("nmethod", "_metadata_offset")))};
    UChar *data = FIELD(UChar *, blob, OFFSET("nmethod", "_immutable_data"));
    UChar *scopes = data + FIELD(Int, blob, OFFSET("nmethod", "_scopes_data_offset"));
    return (struct debug_tables){
        blob + FIELD(Int, blob, OFFSET("CodeBlob", "_code_offset")), (void *)(data + records),
        (void *)scopes, scopes,
        (void *)(FIELD(Addr, blob, OFFSET("CodeBlob", "_mutable_data")) +
                 FIELD(Int, blob, OFFSET("CodeBlob", "_relocation_size")))};
}

/* Up to five bytes, each worth 64 times the one before. Any below 192 is the last. */
static UInt read_number(const UChar **stream)
{
    UInt least = vm.version >= FIRST_VERSION_WITHOUT_ZERO_BYTES, number = 0;
    for (UInt shift = 0;; shift += 6) {
        UInt byte = *(*stream)++;
        number += (byte - least) << shift;
        if (byte < 192 || shift == 24)
            return number;
    }
}

static Int read_signed_number(const UChar **stream)
{
    UInt number = read_number(stream);
    return (Int)(number >> 1 ^ -(number & 1));
}

static SizeT frame_words_of(Addr blob)
{
    return blob ? LARGER(FIELD(Int, blob, OFFSET("CodeBlob", "_frame_size")), 0) : 0;
}

SizeT compiled_frame_words(Addr instruction)
{
    return frame_words_of(find_blob(instruction));
}

void describe_compiled_place(Addr instruction, struct compiled_place *place)
{
    Addr blob = find_blob(instruction);
    *place = (struct compiled_place){frame_words_of(blob) * sizeof(Addr)};
    const HChar *kind = blob ? FIELD(HChar *, blob, OFFSET("CodeBlob", "_name")) : "";
    bool is_native = same_text(kind, "native nmethod");
    if (!is_native && !same_text(kind, "nmethod"))
        return;
    struct debug_tables tables = is_native ? (struct debug_tables){0} : tables_of(blob);
    const struct place_record *record = tables.records;
    while (record < tables.records_end && record->code_offset < (Long)(instruction - tables.code))
        record++;
    Int scope = record < tables.records_end ? record->scope_offset : 0;
    while (scope && place->count < MOST_FRAMES) {
        const UChar *stream = tables.scopes + scope;
        scope = (Int)read_number(&stream);
        Addr method = tables.methods[read_number(&stream) - 1];
        place->frames[place->count++] = (struct frame){method, (Int)read_number(&stream) - 1};
    }
    SizeT own = vm.version < FIRST_VERSION_WITH_DATA_APART ? OFFSET("CompiledMethod", "_method")
                                                           : OFFSET("nmethod", "_method");
    if (!place->count)
        place->frames[place->count++] = (struct frame){FIELD(Addr, blob, own), -1};
}

static struct range bytecodes_of(Addr method)
{
    Addr fixed = FIELD(Addr, method, layout.fixed_part);
    return (struct range){fixed + layout.fixed_bytes, FIELD(UShort, fixed, layout.code_bytes)};
}

struct frame interpreted_frame(Addr method, Addr bytecode_pointer)
{
    struct range code = bytecodes_of(method);
    return (struct frame){
        method, in_range(code, bytecode_pointer) ? (Int)(bytecode_pointer - code.start) : -1};
}

/* The table follows the bytecodes, as steps in both numbers. Returns 0 if there is none. */
static Int line_of(struct frame frame)
{
    enum { LONG_STEP = 0xff };
    Addr fixed = FIELD(Addr, frame.method, layout.fixed_part);
    if (frame.bytecode < 0 || !(FIELD(UChar, fixed, layout.flags) & HAS_LINE_TABLE))
        return 0;
    struct range code = bytecodes_of(frame.method);
    const UChar *stream = (const UChar *)(code.start + code.bytes);
    Int bytecode = 0, line = 0, best_bytecode = 0, best_line = 0;
    for (UInt step; (step = *stream++);) {
        bytecode += step == LONG_STEP ? read_signed_number(&stream) : (Int)(step >> 3);
        line += step == LONG_STEP ? read_signed_number(&stream) : (Int)(step & 7);
        if (bytecode >= best_bytecode && bytecode <= frame.bytecode)
            best_bytecode = bytecode, best_line = line;
    }
    return best_line;
}

static bool starts_with(const HChar *text, const HChar *prefix)
{
    return VG_STREQN(VG_(strlen)(prefix), text, prefix);
}

/* The hidden frames are those that a Java stack trace leaves out too. */
static enum owner owner_of_class(const HChar *name)
{
    static const HChar *const packages[] = {"java.", "javax.", "jdk.", "sun."};
    if (VG_(strstr)(name, "$$Lambda") || starts_with(name, "java.lang.invoke.LambdaForm$") ||
        (starts_with(name, "java.lang.invoke.") && VG_(strstr)(name, "$Holder")))
        return HIDDEN_CODE;
    for (SizeT index = 0; index < COUNT_OF(packages); index++)
        if (starts_with(name, packages[index]))
            return JDK_CODE;
    return PROGRAM_CODE;
}

local_set reference_locals(Addr method, Addr bytecode_pointer)
{
    Addr fixed = FIELD(Addr, method, layout.fixed_part);
    SizeT index = bytecode_pointer - (fixed + layout.fixed_bytes);
    if (index >= FIELD(UShort, fixed, layout.code_bytes))
        return ALL_LOCALS;
    return find_reference_locals(
        (const UChar *)fixed + layout.fixed_bytes, FIELD(UShort, fixed, layout.code_bytes),
        FIELD(UShort, fixed, OFFSET("ConstMethod", "_size_of_parameters")))[index];
}

enum owner describe_frame(struct frame frame, HChar text[FRAME_TEXT_BYTES])
{
    HChar class[NAME_BYTES], name[NAME_BYTES], file[NAME_BYTES] = "unknown source";
    Addr fixed = FIELD(Addr, frame.method, layout.fixed_part);
    Addr pool = FIELD(Addr, fixed, layout.pool);
    const Addr *symbols = (const Addr *)(pool + layout.pool_bytes);
    copy_klass_name(FIELD(Addr, pool, layout.holder), class, sizeof class);
    copy_symbol(symbols[FIELD(UShort, fixed, layout.name_index)], name, sizeof name);
    if (FIELD(UShort, pool, layout.source_index))
        copy_symbol(symbols[FIELD(UShort, pool, layout.source_index)], file, sizeof file);
    enum owner owner = owner_of_class(class);
    Int line = line_of(frame);
    UInt length =
        VG_(sprintf)(text, "%s.%s %c%s", class, name, owner == PROGRAM_CODE ? '(' : '[', file);
    if (line)
        length += VG_(sprintf)(text + length, ":%d", line);
    VG_(strcpy)(text + length, owner == PROGRAM_CODE ? ")" : "]");
    return owner;
}

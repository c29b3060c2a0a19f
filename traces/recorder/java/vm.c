#include "traces/recorder/java/vm.h"

#include "traces/recorder/emit.h"

struct vm vm;

static const struct vm_field *vm_fields;
static const struct vm_type *vm_types;

Addr vm_field(const HChar *type, const HChar *name)
{
    Addr found = find_vm_field(vm_fields, type, name);
    if (found == NO_VM_FIELD)
        abandon("this Java VM is not supported: it has no field %s::%s", type, name);
    return found;
}

/* For a field that older versions have under another name or type. */
static Addr moved_field(const HChar *type, const HChar *name, const HChar *old_type,
                        const HChar *old_name)
{
    Addr found = find_vm_field(vm_fields, old_type, old_name);
    return found != NO_VM_FIELD ? found : vm_field(type, name);
}

SizeT vm_bytes(const HChar *type)
{
    SizeT bytes = vm_type_bytes(vm_types, type);
    if (!bytes)
        abandon("this Java VM is not supported: it has no type %s", type);
    return bytes;
}

/* Another layout would give other sizes, so those flags are refused and not replaced. */
static void check_flags(void)
{
    static const struct {
        const HChar *name;
        UChar value;
        const HChar *advice;
    } needed[] = {{"UseSerialGC", true, ""},
                  {"UseTLAB", true, ""},
                  {"ZeroTLAB", false, ""},
                  {"UseCompressedOops", true, ", and keep -Xmx under 32g"},
                  {"UseCompressedClassPointers", true, ""},
                  {"UseCompactObjectHeaders", false, ""},
                  {"ObjectAlignmentInBytes", OBJECT_ALIGNMENT, ""}};
    for (SizeT index = 0; index < COUNT_OF(needed); index++) {
        const UChar *value = find_vm_flag(vm_fields, vm_types, needed[index].name);
        if (value && *value != needed[index].value)
            abandon("the VM flag %s conflicts with recording; leave it at its default%s",
                    needed[index].name, needed[index].advice);
    }
}

static void describe_heap(void)
{
    Addr heap = FIELD(Addr, vm_field("Universe", "_collectedHeap"), 0);
    Addr reserved = heap + vm_field("CollectedHeap", "_reserved");
    vm.heap = (struct range){FIELD(Addr, reserved, vm_field("MemRegion", "_start")),
                             FIELD(SizeT, reserved, vm_field("MemRegion", "_word_size")) * 8};
    vm.spaces = find_vm_spaces(vm_fields);
    vm.is_collecting =
        heap + moved_field("CollectedHeap", "_is_stw_gc_active", "CollectedHeap", "_is_gc_active");
    Addr barriers = FIELD(Addr, vm_field("BarrierSet", "_barrier_set"), 0);
    Addr table = FIELD(Addr, barriers, vm_field("CardTableBarrierSet", "_card_table"));
    vm.cards = (struct range){FIELD(Addr, table, vm_field("CardTable", "_byte_map")),
                              FIELD(SizeT, table, vm_field("CardTable", "_byte_map_size"))};
    const HChar *type = "CompressedOops";
    vm.reference_base = FIELD(Addr, moved_field(type, "_base", type, "_narrow_oop._base"), 0);
    vm.reference_shift = FIELD(UInt, moved_field(type, "_shift", type, "_narrow_oop._shift"), 0);
    type = "CompressedKlassPointers";
    vm.klass_base = FIELD(Addr, moved_field(type, "_base", type, "_narrow_klass._base"), 0);
    vm.klass_shift = FIELD(UInt, moved_field(type, "_shift", type, "_narrow_klass._shift"), 0);
}

static void describe_classes(void)
{
    vm.layout = vm_field("Klass", "_layout_helper");
    vm.name = vm_field("Klass", "_name");
    vm.super = vm_field("Klass", "_super");
    vm.mirror = vm_field("Klass", "_java_mirror");
    vm.next_klass = vm_field("Klass", "_next_link");
    vm.vtable_words = vm_field("Klass", "_vtable_len");
    vm.itable_words = vm_field("InstanceKlass", "_itable_len");
    vm.map_words = vm_field("InstanceKlass", "_nonstatic_oop_map_size");
    vm.static_references = vm_field("InstanceKlass", "_static_oop_field_count");
    vm.constants = vm_field("InstanceKlass", "_constants");
    vm.cache = vm_field("ConstantPool", "_cache");
    vm.resolved_references = vm_field("ConstantPoolCache", "_resolved_references");
    vm.symbol_length = vm_field("Symbol", "_length");
    vm.symbol_body = vm_field("Symbol", "_body");
    vm.first_loader = vm_field("ClassLoaderDataGraph", "_head");
    vm.loader_klasses = vm_field("ClassLoaderData", "_klasses");
    vm.next_loader = vm_field("ClassLoaderData", "_next");
    vm.mirror_klass = FIELD(Int, vm_field("java_lang_Class", "_klass_offset"), 0);
    vm.mirror_words = FIELD(Int, vm_field("java_lang_Class", "_oop_size_offset"), 0);
}

static void describe_threads(void)
{
    Addr code = FIELD(Addr, vm_field("AbstractInterpreter", "_code"), 0);
    vm.interpreter = (struct range){FIELD(Addr, code, vm_field("StubQueue", "_stub_buffer")),
                                    FIELD(Int, code, vm_field("StubQueue", "_buffer_limit"))};
    vm.thread_list = vm_field("ThreadsSMRSupport", "_java_thread_list");
    vm.list_length = vm_field("ThreadsList", "_length");
    vm.list_threads = vm_field("ThreadsList", "_threads");
    vm.os_thread = moved_field("Thread", "_osthread", "JavaThread", "_osthread");
    vm.thread_id = vm_field("OSThread", "_thread_id");
    vm.thread_state = vm_field("JavaThread", "_thread_state");
    vm.thread_object = vm_field("JavaThread", "_threadObj");
    vm.buffer = vm_field("Thread", "_tlab") + vm_field("ThreadLocalAllocBuffer", "_start");
    tl_assert(vm_field("Thread", "_tlab") + vm_field("ThreadLocalAllocBuffer", "_top") ==
              vm.buffer + offsetof(struct buffer_bounds, top));
    vm.anchor = vm_field("JavaThread", "_anchor");
    vm.last_stack_pointer = vm_field("JavaFrameAnchor", "_last_Java_sp");
    vm.last_frame_pointer = vm_field("JavaFrameAnchor", "_last_Java_fp");
    vm.last_instruction = vm_field("JavaFrameAnchor", "_last_Java_pc");
    vm.wrapper_anchor = vm_field("JavaCallWrapper", "_anchor");
    vm.call_stub_return = FIELD(Addr, vm_field("StubRoutines", "_call_stub_return_address"), 0);
}

void describe_vm(const struct vm_field *fields, const struct vm_type *types)
{
    vm_fields = fields;
    vm_types = types;
    check_flags();
    vm.version = FIELD(Int, vm_field("Abstract_VM_Version", "_vm_major_version"), 0);
    vm.instance_klass_bytes = vm_bytes("InstanceKlass");
    describe_heap();
    describe_classes();
    describe_threads();
}

const Addr *java_threads(UInt *count)
{
    Addr list = FIELD(Addr, vm.thread_list, 0);
    *count = FIELD(UInt, list, vm.list_length);
    return FIELD(const Addr *, list, vm.list_threads);
}

Addr find_java_thread(void)
{
    Int identity = VG_(gettid)();
    UInt count;
    for (const Addr *thread = java_threads(&count); count--; thread++) {
        Addr os_thread = FIELD(Addr, *thread, vm.os_thread);
        if (os_thread && FIELD(Int, os_thread, vm.thread_id) == identity)
            return *thread;
    }
    return 0;
}

void copy_symbol(Addr symbol, HChar *text, SizeT room)
{
    SizeT length = SMALLER(FIELD(UShort, symbol, vm.symbol_length), room - 1);
    for (SizeT index = 0; index < length; index++) {
        HChar letter = FIELD(HChar, symbol, vm.symbol_body + index);
        text[index] = (HChar)(letter == '/' ? '.' : letter);
    }
    text[length] = '\0';
}

void copy_klass_name(Addr klass, HChar *text, SizeT room)
{
    copy_symbol(FIELD(Addr, klass, vm.name), text, room);
    HChar *address = VG_(strstr)(text, "+0x");
    if (address)
        *address = '\0';
}

void visit_class_roots(void (*visit)(Addr object))
{
    for (Addr loader = follow(vm.first_loader, 0); loader; loader = follow(loader, vm.next_loader))
        for (Addr klass = follow(loader, vm.loader_klasses); klass;
             klass = follow(klass, vm.next_klass)) {
            visit(follow(follow(klass, vm.mirror), 0));
            if (is_instance_klass(klass)) {
                Addr cache = follow(follow(klass, vm.constants), vm.cache);
                visit(follow(follow(cache, vm.resolved_references), 0));
            }
        }
}

#include "traces/recorder/java/vm.h"

#include "traces/recorder/emit.h"

struct vm vm;

static const struct vm_field *vm_fields;

static Addr field(const HChar *type, const HChar *name)
{
    Addr found = find_vm_field(vm_fields, type, name);
    if (found == NO_VM_FIELD)
        abandon("this Java VM is not supported: it has no field %s::%s", type, name);
    return found;
}

/* OpenJDK 17 has some fields under another name or type. */
static Addr moved_field(const HChar *type, const HChar *name, const HChar *old_type,
                        const HChar *old_name)
{
    Addr found = find_vm_field(vm_fields, old_type, old_name);
    return found != NO_VM_FIELD ? found : field(type, name);
}

static SizeT type_bytes(const struct vm_type *type, const HChar *name)
{
    for (; type->name; type++)
        if (same_text(type->name, name))
            return type->bytes;
    abandon("this Java VM is not supported: it has no type %s", name);
}

/* Flags can also come from files and the environment, which heapsim does not read. */
static void check_flags(SizeT flag_bytes)
{
    static const struct {
        const HChar *name;
        UChar value;
    } needed[] = {{"UseEpsilonGC", true},
                  {"UseTLAB", true},
                  {"ZeroTLAB", false},
                  {"UseCompressedOops", true},
                  {"UseCompressedClassPointers", true},
                  {"UseCompactObjectHeaders", false},
                  {"ObjectAlignmentInBytes", OBJECT_ALIGNMENT}};
    SizeT name_offset = field("JVMFlag", "_name");
    SizeT value_offset = field("JVMFlag", "_addr");
    const HChar *name;
    for (Addr flag = FIELD(Addr, field("JVMFlag", "flags"), 0);
         (name = FIELD(const HChar *, flag, name_offset)); flag += flag_bytes)
        for (SizeT index = 0; index < COUNT_OF(needed); index++)
            if (same_text(name, needed[index].name) &&
                *FIELD(UChar *, flag, value_offset) != needed[index].value)
                abandon("the VM flag %s conflicts with recording; leave it at its default", name);
}

static void describe_heap(void)
{
    Addr heap = FIELD(Addr, field("Universe", "_collectedHeap"), 0);
    Addr reserved = heap + field("CollectedHeap", "_reserved");
    vm.heap = (struct range){FIELD(Addr, reserved, field("MemRegion", "_start")),
                             FIELD(SizeT, reserved, field("MemRegion", "_word_size")) * 8};
    vm.heap_top =
        FIELD(Addr, heap, field("EpsilonHeap", "_space")) + field("ContiguousSpace", "_top");
    const HChar *type = "CompressedOops";
    vm.reference_base = FIELD(Addr, moved_field(type, "_base", type, "_narrow_oop._base"), 0);
    vm.reference_shift = FIELD(UInt, moved_field(type, "_shift", type, "_narrow_oop._shift"), 0);
    type = "CompressedKlassPointers";
    vm.klass_base = FIELD(Addr, moved_field(type, "_base", type, "_narrow_klass._base"), 0);
    vm.klass_shift = FIELD(UInt, moved_field(type, "_shift", type, "_narrow_klass._shift"), 0);
}

static void describe_classes(void)
{
    vm.layout = field("Klass", "_layout_helper");
    vm.name = field("Klass", "_name");
    vm.super = field("Klass", "_super");
    vm.mirror = field("Klass", "_java_mirror");
    vm.next_klass = field("Klass", "_next_link");
    vm.vtable_words = field("Klass", "_vtable_len");
    vm.itable_words = field("InstanceKlass", "_itable_len");
    vm.map_words = field("InstanceKlass", "_nonstatic_oop_map_size");
    vm.static_references = field("InstanceKlass", "_static_oop_field_count");
    vm.constants = field("InstanceKlass", "_constants");
    vm.cache = field("ConstantPool", "_cache");
    vm.resolved_references = field("ConstantPoolCache", "_resolved_references");
    vm.symbol_length = field("Symbol", "_length");
    vm.symbol_body = field("Symbol", "_body");
    vm.first_loader = field("ClassLoaderDataGraph", "_head");
    vm.loader_klasses = field("ClassLoaderData", "_klasses");
    vm.next_loader = field("ClassLoaderData", "_next");
    vm.mirror_klass = FIELD(Int, field("java_lang_Class", "_klass_offset"), 0);
    vm.mirror_words = FIELD(Int, field("java_lang_Class", "_oop_size_offset"), 0);
}

static void describe_threads(void)
{
    Addr code = FIELD(Addr, field("AbstractInterpreter", "_code"), 0);
    vm.interpreter = (struct range){FIELD(Addr, code, field("StubQueue", "_stub_buffer")),
                                    FIELD(Int, code, field("StubQueue", "_buffer_limit"))};
    vm.thread_list = field("ThreadsSMRSupport", "_java_thread_list");
    vm.list_length = field("ThreadsList", "_length");
    vm.list_threads = field("ThreadsList", "_threads");
    vm.os_thread = moved_field("Thread", "_osthread", "JavaThread", "_osthread");
    vm.thread_id = field("OSThread", "_thread_id");
    vm.buffer_top = field("Thread", "_tlab") + field("ThreadLocalAllocBuffer", "_top");
}

void describe_vm(const struct vm_field *fields, const struct vm_type *types)
{
    vm_fields = fields;
    check_flags(type_bytes(types, "JVMFlag"));
    vm.instance_klass_bytes = type_bytes(types, "InstanceKlass");
    describe_heap();
    describe_classes();
    describe_threads();
}

Addr find_buffer_top(void)
{
    Int identity = VG_(gettid)();
    Addr list = FIELD(Addr, vm.thread_list, 0);
    for (UInt index = 0; index < FIELD(UInt, list, vm.list_length); index++) {
        Addr thread = FIELD(Addr *, list, vm.list_threads)[index];
        Addr os_thread = FIELD(Addr, thread, vm.os_thread);
        if (os_thread && FIELD(Int, os_thread, vm.thread_id) == identity)
            return thread + vm.buffer_top;
    }
    return 0;
}

/* Passes on a null, since a class may be only partly loaded. */
static Addr follow(Addr base, SizeT offset)
{
    return base ? FIELD(Addr, base, offset) : 0;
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

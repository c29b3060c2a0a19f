/* Recording a Java VM: nothing is instrumented until the agent says that the measured run begins.
 *
 * The roots are the loaded classes, and whatever the VM holds at the end. Frames are not roots:
 * a trace holds an object until its last use, and a reference in a frame shows as a use. */
#include "traces/recorder/emit.h"
#include "traces/recorder/java/accesses.h"
#include "traces/recorder/java/frames.h"
#include "traces/recorder/java/survivors.h"
#include "traces/recorder/java/watch.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/requests.h"

#include <pub_tool_transtab.h>
#include <pub_tool_xarray.h>

enum { SAMPLE_BYTES = 64 << 10 };

static XArray *vm_roots;
static bool has_ended, is_child;

static void visit_vm_roots(void (*visit)(Addr object))
{
    for (Word index = 0; index < VG_(sizeXA)(vm_roots); index++)
        visit(*(Addr *)VG_(indexXA)(vm_roots, index));
}

static void hold_for_ever(Addr address)
{
    uint32_t number = find_object(address);
    if (number)
        add_root(number);
}

static void use(Addr address)
{
    EMIT(EVENT_USE, .object = find_object(address));
}

static void begin(void)
{
    program_heap = vm.heap;
    objects_open();
    survey_heap();
    visit_class_roots(nominate_survivor);
    visit_vm_roots(nominate_survivor);
    adopt_survivors();
    visit_class_roots(hold_for_ever);
    EMIT(EVENT_BEGIN);
    visit_vm_roots(use); /* they survive to here; later uses say how much longer */
    VG_(dropTailXA)(vm_roots, VG_(sizeXA)(vm_roots));
    watch_threads(true);
    VG_(discard_translations_safely)(VKI_PAGE_SIZE, ~(SizeT)0 >> 1, "heapsim");
}

static void end(ULong vm_allocated_bytes)
{
    visit_class_roots(hold_for_ever);
    visit_vm_roots(hold_for_ever);
    emit_note("vm_allocated_bytes", vm_allocated_bytes);
    emit_note("late_survivor_bytes", late_survivor_bytes);
    if (late_survivor_bytes > LARGER(vm_allocated_bytes / 100, VKI_PAGE_SIZE))
        tell(MESSAGE_WARNING,
             "%lu bytes of older objects were found again after warm-up, and count as allocated",
             late_survivor_bytes);
    has_ended = true;
}

static Bool serve_request(ThreadId thread, UWord *words, UWord *result)
{
    (void)thread;
    *result = 1;
    switch (words[0]) {
    case REQUEST_DESCRIBE:
        describe_vm((const void *)words[1], (const void *)words[2]);
        return True;
    case REQUEST_ROOT:
        VG_(addToXA)(vm_roots, &words[1]);
        return True;
    case REQUEST_BEGIN:
        begin();
        return True;
    case REQUEST_STOP:
        watch_threads(false);
        return True;
    case REQUEST_END:
        end(words[1]);
        return True;
    case REQUEST_ABANDON:
        abandon("%s", (const HChar *)words[1]);
    default:
        return False;
    }
}

SizeT runtime_translate(const struct access *access, const struct access *end)
{
    if (!running_nursery)
        return 0;
    SizeT traced = translate_accesses(access, end);
    /* With the log drained, the trace has caught up with the stack. */
    if (running_nursery->top - running_nursery->sampled_top >= SAMPLE_BYTES &&
        use_interpreted_locals())
        running_nursery->sampled_top = running_nursery->top;
    return traced;
}

void runtime_configure(void)
{
    VG_(needs_client_requests)(serve_request);
}

void runtime_start(void)
{
    vm_roots = VG_(newXA)(VG_(malloc), "roots", VG_(free), sizeof(Addr));
    EMIT(EVENT_LAYOUT, .offset = HEADER_BYTES, .bytes = REFERENCE_BYTES);
}

/* Without the roots at the end, whatever was not used again would seem to have died early. */
bool runtime_finish(void)
{
    if (is_child)
        tell(MESSAGE_EMPTY, "the process is only the VM's way to start another");
    else if (!program_heap.bytes)
        tell(MESSAGE_FAILED, "the Java VM ended before the measured call of a static main method");
    else if (!has_ended)
        tell(MESSAGE_FAILED, "the Java VM ended without shutting down");
    return has_ended && !is_child;
}

void runtime_fork(void)
{
    is_child = true;
}

/* A Java program has no window, and its trace holds nothing of the process around the heap. */
void runtime_open_window(void)
{
}

void runtime_resume(void)
{
}

void runtime_before_call(ThreadId thread, UInt call)
{
    (void)thread, (void)call;
}

void runtime_after_call(UInt call, const UWord *arguments, SysRes result)
{
    (void)call, (void)arguments, (void)result;
}

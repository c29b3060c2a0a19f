/* Recording a Java VM: nothing is instrumented until the agent says that the measured part begins.
 *
 * The roots are the loaded classes, and whatever the VM holds at the end. Frames are not roots:
 * a trace holds an object until its last use, and a reference in a frame shows as a use. */
#include "traces/recorder/emit.h"
#include "traces/recorder/java/accesses.h"
#include "traces/recorder/java/collections.h"
#include "traces/recorder/java/frames.h"
#include "traces/recorder/java/pauses.h"
#include "traces/recorder/java/references.h"
#include "traces/recorder/java/survivors.h"
#include "traces/recorder/java/watch.h"
#include "traces/recorder/mutator.h"
#include "traces/recorder/process.h"
#include "traces/recorder/requests.h"

#include <pub_tool_transtab.h>

static bool has_begun, has_ended, is_child;
static struct collections before_stop;

static void rewrite_all_code(void)
{
    VG_(discard_translations_safely)(VKI_PAGE_SIZE, ~(SizeT)0 >> 1, "heapsim");
}

static void begin(void)
{
    program_heap = vm.heap;
    objects_open();
    stacks_open();
    adopt_starting_heap();
    finish_collection(0);
    emit_beginning(EVENT_BEGIN);
    ring->allocated_bytes = 0;
    has_begun = true;
    watch = WATCH_PROGRAM;
    rewrite_all_code();
}

static void stop(void)
{
    watch = WATCH_COLLECTIONS;
    rewrite_all_code();
    before_stop = collections;
    emit_note("vm_collections", collections.young + collections.full);
    emit_note("vm_collection_instructions", collections.instructions);
    emit_reference_notes();
}

static bool settle(void)
{
    if (collections.is_under_way || collections.full == before_stop.full)
        return false;
    hold_last_survivors();
    before_stop = collections;
    return true;
}

/* The agent has brought about a full collection, and then a young one with nothing to copy. */
static void end(void)
{
    emit_pause_notes();
    watch = WATCH_NOTHING;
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
    case REQUEST_PHASE:
        *result = ring->phase;
        return True;
    case REQUEST_BEGIN:
        begin();
        return True;
    case REQUEST_BURDEN:
        if (watch == WATCH_PROGRAM)
            survey_dormant_objects();
        *result = watch == WATCH_PROGRAM && !collections.is_under_way ? weigh_new_references() : 0;
        return True;
    case REQUEST_ASIDE:
        if (running)
            running->is_aside = words[1];
        return True;
    case REQUEST_NOTE:
        emit_text_note((const HChar *)words[1]);
        return True;
    case REQUEST_STOP:
        stop();
        return True;
    case REQUEST_SETTLE:
        *result = settle();
        return True;
    case REQUEST_END:
        end();
        return True;
    case REQUEST_ABANDON:
        abandon("%s", (const HChar *)words[1]);
    default:
        return False;
    }
}

SizeT runtime_translate(const struct access *access, const struct access *end)
{
    if (watch == WATCH_COLLECTIONS) {
        follow_only_collections(access, end);
        time_pauses();
    }
    if (!running || watch != WATCH_PROGRAM)
        return 0;
    SizeT traced = translate_accesses(access, end);
    use_sampled_locals();
    return traced;
}

void runtime_configure(void)
{
    VG_(needs_client_requests)(serve_request);
}

void runtime_start(void)
{
    EMIT(EVENT_LAYOUT, .offset = HEADER_BYTES, .bytes = REFERENCE_BYTES);
}

/* Without the roots at the end, whatever was not used again would seem to have died early. */
bool runtime_finish(void)
{
    if (is_child)
        tell(MESSAGE_EMPTY, "the process is only the VM's way to start another");
    else if (!has_begun)
        tell(MESSAGE_FAILED, "the Java VM ended before the measured run began");
    else if (!has_ended)
        tell(MESSAGE_FAILED, "the Java VM ended without shutting down");
    return has_ended && !is_child;
}

void runtime_fork(void)
{
    is_child = true;
}

/* The agent asks for the phase, and stops the VM to begin and to end the trace. */
bool runtime_is_ready(enum window_phase phase)
{
    if (phase == AFTER_WINDOW && has_ended)
        program_heap.bytes = 0;
    return phase == AFTER_WINDOW ? has_ended : has_begun;
}

void runtime_open_window(void)
{
}

/* A Java trace holds nothing of the process around the heap. */
void runtime_resume(void)
{
}

void runtime_adjust_call(VexGuestAMD64State *registers)
{
    (void)registers;
}

void runtime_before_call(ThreadId thread, UInt call)
{
    (void)thread, (void)call;
}

void runtime_after_call(UInt call, const UWord *arguments, SysRes result)
{
    (void)call, (void)arguments, (void)result;
}

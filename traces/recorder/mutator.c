#include "traces/recorder/mutator.h"

#include "traces/recorder/core/sampler.h"
#include "traces/recorder/emit.h"

struct thread {
    struct range stack;
    SizeT deepest;
    ULong number; /* one more than its number in the trace; Valgrind reuses its own */
};

struct mutator mutator;

static struct thread threads[MAX_THREADS];
static ThreadId highest_thread;
static uint64_t counted_progress;
static ULong threads_numbered;
static ULong traced_number = 1;
static SizeT stack_bytes;
static SizeT most_stack_bytes;

void start_thread(ThreadId thread)
{
    Addr top = VG_(get_SP)(thread);
    Addr bottom = VG_(thread_get_stack_max)(thread) + 1 - VG_(thread_get_stack_size)(thread);
    /* Valgrind takes the whole mapping for the stack, which is wrong for one from malloc. */
    bool known = bottom < top && !in_heap(top);
    threads[thread] = (struct thread){.stack = {bottom, known ? top - bottom : 0}};
    highest_thread = LARGER(highest_thread, thread);
}

static void forget_thread(ThreadId thread)
{
    stack_bytes -= threads[thread].deepest;
    threads[thread] = (struct thread){0};
}

void exit_thread(ThreadId thread)
{
    runtime_exit_thread(thread);
    forget_thread(thread);
}

void forget_other_threads(ThreadId survivor)
{
    for (ThreadId thread = 1; thread <= highest_thread; thread++)
        if (thread != survivor)
            forget_thread(thread);
}

struct range stack_of(ThreadId thread)
{
    return threads[thread].stack;
}

/* The difference is negative after a fault has cut a block short. */
void count_progress(uint64_t progress)
{
    Long difference = (Long)(progress - counted_progress);
    Long instructions = (int32_t)difference;
    counted_progress = progress;
    if (mutator.counts) {
        mutator.instructions += instructions;
        mutator.accesses += (difference - instructions) >> 32;
    }
}

void emit_work(void)
{
    if (mutator.instructions > 0) {
        EMIT(EVENT_WORK, .number = mutator.instructions);
        mutator.instructions = 0;
    }
}

void emit_all_work(void)
{
    emit_work();
    if (mutator.kernel.calls || mutator.kernel.fresh_pages || mutator.kernel.file_faults)
        EMIT(EVENT_KERNEL, .data = &mutator.kernel, .bytes = sizeof mutator.kernel);
    mutator.kernel = (struct kernel_work){0};
}

void emit_beginning(enum event_kind kind)
{
    emit_all_work();
    EMIT(kind);
    restart_sampling();
}

void enter_thread(ThreadId thread)
{
    struct thread *entered = &threads[thread];
    mutator.thread = thread;
    mutator.stack = entered->stack;
    mutator.counts = runtime_enter_thread(thread);
    if (!mutator.counts || entered->number == traced_number)
        return;
    if (!entered->number)
        entered->number = ++threads_numbered;
    if (entered->number != traced_number) {
        emit_work();
        EMIT(EVENT_THREAD, .number = entered->number - 1);
    }
    traced_number = entered->number;
}

static void sample_stack_depth(void)
{
    struct thread *running = &threads[mutator.thread];
    SizeT depth = running->stack.start + running->stack.bytes - VG_(get_SP)(mutator.thread);
    if (depth > running->deepest && depth <= running->stack.bytes) {
        stack_bytes += depth - running->deepest;
        running->deepest = depth;
        most_stack_bytes = LARGER(most_stack_bytes, stack_bytes);
    }
}

static void sample_core(void)
{
    static uint32_t sampled_progress;
    int32_t instructions = (int32_t)((uint32_t)access_log.progress - sampled_progress);
    sampled_progress = access_log.progress;
    struct core_sample sample;
    if (!follow_flow(mutator.counts ? LARGER(instructions, 0) : 0, &sample))
        return;
    count_progress(access_log.progress);
    emit_all_work();
    EMIT(EVENT_SAMPLE, .data = &sample, .bytes = sizeof sample);
}

void drain_log(void)
{
    SizeT traced = runtime_translate(access_log.records, access_log.next);
    mutator.accesses_traced += mutator.counts ? traced : 0;
    access_log.next = access_log.records;
    sample_stack_depth();
    sample_core();
}

void catch_up(void)
{
    drain_log();
    count_progress(access_log.progress);
}

bool in_any_stack(Addr address)
{
    for (ThreadId thread = 1; thread <= highest_thread; thread++)
        if (in_range(threads[thread].stack, address))
            return true;
    return false;
}

SizeT peak_stack_bytes(void)
{
    return most_stack_bytes;
}

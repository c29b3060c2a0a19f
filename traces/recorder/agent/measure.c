#include "traces/recorder/agent/agent.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLE_BYTES = 4096, UNBUFFERED_BYTES = 256 << 10 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER; /* the VM may end as a window does */
static bool has_begun, has_ended;
static _Atomic long next_probe;
static _Atomic long ended_threads_bytes;
static long bytes_at_begin;
static double seconds_at_begin;

static jfieldID native_thread;
static uintptr_t retired_offset, buffer_start_offset, buffer_top_offset;

void measure_open(JNIEnv *jni)
{
    next_probe = options.probe_gaps[0];
    native_thread =
        (*jni)->GetFieldID(jni, (*jni)->FindClass(jni, "java/lang/Thread"), "eetop", "J");
    uintptr_t buffer = offset_of("Thread", "_tlab");
    retired_offset = offset_of("Thread", "_allocated_bytes");
    buffer_start_offset = buffer + offset_of("ThreadLocalAllocBuffer", "_start");
    buffer_top_offset = buffer + offset_of("ThreadLocalAllocBuffer", "_top");
}

/* The count behind ThreadMXBean, whose classes would add to the heap being measured. */
static long bytes_allocated_by(JNIEnv *jni, jthread thread)
{
    jlong native = (*jni)->GetLongField(jni, thread, native_thread);
    if (!native)
        return 0;
    return FIELD(long, native, retired_offset) + FIELD(long, native, buffer_top_offset) -
           FIELD(long, native, buffer_start_offset);
}

void JNICALL measure_thread_end(jvmtiEnv *environment, JNIEnv *jni, jthread thread)
{
    ended_threads_bytes += bytes_allocated_by(jni, thread);
    (*environment)->SetThreadLocalStorage(environment, thread, &ended_threads_bytes);
}

static long bytes_allocated(JNIEnv *jni)
{
    jthread *threads = NULL;
    jint count = 0;
    long bytes = ended_threads_bytes - bytes_at_begin;
    check((*jvmti)->GetAllThreads(jvmti, &count, &threads));
    for (jint index = 0; index < count; index++) {
        void *is_counted = NULL;
        (*jvmti)->GetThreadLocalStorage(jvmti, threads[index], &is_counted);
        bytes += is_counted ? 0 : bytes_allocated_by(jni, threads[index]);
        (*jni)->DeleteLocalRef(jni, threads[index]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    return bytes;
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* As in any real run, collections on the way let weak tables and cleaners drop their entries. */
void measure_after_warmup_run(void)
{
    set_pace(PACE_NOT);
    if (is_recorded || options.probe_gap_count || options.collects)
        check((*jvmti)->ForceGarbageCollection(jvmti));
}

static jint JNICALL begin_at_first_object(jlong class_tag, jlong bytes, jlong *tag, jint length,
                                          void *unused)
{
    (void)class_tag, (void)bytes, (void)tag, (void)length, (void)unused;
    REQUEST(REQUEST_BEGIN, 0);
    return JVMTI_VISIT_ABORT;
}

/* A walk of the heap stops every thread and makes the heap walkable, as the tool needs. */
static void begin_trace(JNIEnv *jni)
{
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = begin_at_first_object};
    collect_fully(jni);
    check((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, NULL));
    set_pace(PACE_FOR_REFERENCES);
}

void measure_begin(JNIEnv *jni)
{
    pthread_mutex_lock(&turn);
    if (!has_begun && !has_ended) {
        if (is_recorded)
            begin_trace(jni);
        else if (options.collects)
            check((*jvmti)->ForceGarbageCollection(jvmti));
        has_begun = true;
        bytes_at_begin = bytes_allocated(jni);
        seconds_at_begin = cpu_seconds();
        if (options.probe_gap_count)
            sample_allocation(SAMPLE_BYTES);
    }
    pthread_mutex_unlock(&turn);
}

/* The VM puts a collection off while native code holds an array. */
static void end_trace(JNIEnv *jni)
{
    REQUEST(REQUEST_STOP, 0);
    add_note("vm_allocated_bytes", bytes_allocated(jni));
    note_limits();
    set_pace(PACE_NOT);
    for (;; usleep(1000)) {
        check((*jvmti)->ForceGarbageCollection(jvmti));
        if (REQUEST(REQUEST_SETTLE, 0))
            break;
    }
    for (int young = 0; young < 2; young++) { /* the first cleans the cards */
        fill_eden(jni);
        (*jni)->DeleteLocalRef(jni, (*jni)->NewByteArray(jni, UNBUFFERED_BYTES));
        (*jni)->ExceptionClear(jni);
    }
    REQUEST(REQUEST_END, 0);
}

void JNICALL measure_end(jvmtiEnv *environment, JNIEnv *jni)
{
    (void)environment;
    pthread_mutex_lock(&turn);
    if (has_begun && !has_ended && is_recorded)
        end_trace(jni);
    else if (has_begun && !has_ended)
        fprintf(stderr, "heapsim: measured cpu_seconds=%.3f allocated_bytes=%ld\n",
                cpu_seconds() - seconds_at_begin, bytes_allocated(jni));
    has_ended = true;
    pthread_mutex_unlock(&turn);
}

static long bytes_in_use(void)
{
    jlong (*total)(void) = (jlong (*)(void))dlsym(RTLD_DEFAULT, "JVM_TotalMemory");
    jlong (*unused)(void) = (jlong (*)(void))dlsym(RTLD_DEFAULT, "JVM_FreeMemory");
    return total() - unused();
}

void measure_probe(JNIEnv *jni, long object_bytes)
{
    static int probes;
    long allocated = bytes_allocated(jni);
    long due = next_probe;
    if (allocated < due || !atomic_compare_exchange_strong(&next_probe, &due, LONG_MAX))
        return;
    check((*jvmti)->ForceGarbageCollection(jvmti));
    fprintf(stderr, "heapsim: probe allocated_bytes=%ld live_bytes=%ld object_bytes=%ld\n",
            allocated, bytes_in_use(), object_bytes);
    probes += probes + 1 < options.probe_gap_count;
    next_probe = due + options.probe_gaps[probes];
}

#include "traces/recorder/agent/agent.h"

#include "traces/recorder/requests.h"
#include "traces/recorder/vm_structs.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <time.h>

enum { SAMPLE_BYTES = 4096 };

static bool is_recorded;
static bool has_begun, collects_after_warmup;
static long probe_interval;
static _Atomic long next_probe;
static _Atomic long ended_threads_bytes;
static long bytes_at_begin;
static double seconds_at_begin;

static jfieldID native_thread;
static uintptr_t retired_offset, buffer_start_offset, buffer_top_offset;

static const void *vm_table(const char *name)
{
    const void **variable = dlsym(RTLD_DEFAULT, name);
    if (!variable)
        give_up("this Java VM is not supported: it is not HotSpot");
    return *variable;
}

static uintptr_t offset_of(const char *type, const char *name)
{
    uintptr_t offset = find_vm_field(vm_table("gHotSpotVMStructs"), type, name);
    if (offset == NO_VM_FIELD)
        give_up("this Java VM is not supported: it does not count allocation by thread");
    return offset;
}

void measure_open(JNIEnv *jni, long probe_bytes, bool collects)
{
    collects_after_warmup = collects;
    probe_interval = probe_bytes;
    next_probe = probe_bytes;
    is_recorded = VALGRIND_DO_CLIENT_REQUEST_EXPR(
        0, REQUEST_DESCRIBE, vm_table("gHotSpotVMStructs"), vm_table("gHotSpotVMTypes"), 0, 0, 0);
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
    jthread *threads;
    jint count;
    long bytes = ended_threads_bytes - bytes_at_begin;
    check((*jvmti)->GetAllThreads(jvmti, &count, &threads));
    for (jint index = 0; index < count; index++) {
        void *has_ended = NULL;
        (*jvmti)->GetThreadLocalStorage(jvmti, threads[index], &has_ended);
        bytes += has_ended ? 0 : bytes_allocated_by(jni, threads[index]);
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
    if (probe_interval || collects_after_warmup)
        check((*jvmti)->ForceGarbageCollection(jvmti));
}

void measure_begin(JNIEnv *jni)
{
    if (is_recorded) {
        send_roots(jni);
        send_begin();
    }
    has_begun = true;
    bytes_at_begin = bytes_allocated(jni);
    seconds_at_begin = cpu_seconds();
    if (probe_interval) {
        check((*jvmti)->SetHeapSamplingInterval(jvmti, SAMPLE_BYTES));
        check((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                 JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL));
    }
}

void JNICALL measure_end(jvmtiEnv *environment, JNIEnv *jni)
{
    (void)environment;
    if (!has_begun)
        return;
    VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_STOP, 0, 0, 0, 0, 0);
    long bytes = bytes_allocated(jni);
    if (is_recorded) {
        send_roots(jni);
        VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_END, bytes, 0, 0, 0, 0);
    } else {
        fprintf(stderr, "heapsim: measured cpu_seconds=%.3f allocated_bytes=%ld\n",
                cpu_seconds() - seconds_at_begin, bytes);
    }
}

static long bytes_in_use(void)
{
    jlong (*total)(void) = (jlong(*)(void))dlsym(RTLD_DEFAULT, "JVM_TotalMemory");
    jlong (*unused)(void) = (jlong(*)(void))dlsym(RTLD_DEFAULT, "JVM_FreeMemory");
    return total() - unused();
}

void JNICALL measure_sample(jvmtiEnv *environment, JNIEnv *jni, jthread thread, jobject object,
                            jclass class, jlong bytes)
{
    (void)thread, (void)object, (void)class, (void)bytes;
    long allocated = bytes_allocated(jni);
    long due = next_probe;
    long next = (allocated / probe_interval + 1) * probe_interval;
    if (allocated < due || !atomic_compare_exchange_strong(&next_probe, &due, next))
        return;
    check((*environment)->ForceGarbageCollection(environment));
    fprintf(stderr, "heapsim: probe allocated_bytes=%ld live_bytes=%ld\n", allocated,
            bytes_in_use());
}

/* The pacer keeps the heap in use within a step of the most that it has found alive. It tries a
 * young collection first, since a full one costs time for everything that lives. */
#include "traces/recorder/agent/agent.h"

#include <stdatomic.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SAMPLE_BYTES = 64 << 10,
    LEAST_STEP_BYTES = 512 << 10,
    STEPS_TO_DOUBLE = 20,
    MOST_WAITS = 1000, /* of a millisecond */
    MOST_TIMEOUTS = 3
};

static enum pace current_pace;
static atomic_flag is_busy;
static long proven_bytes; /* a heap that some full collection has shown to be needed */
static bool awaits_collection;
static unsigned collections_before;

static struct vm_spaces spaces;
static const volatile unsigned *collections;
static jintArray sample_array;
static jclass reference_class;
static jobject finalizer_queue;
static jfieldID is_handling, queue_length;
static jmethodID has_pending;

void pacer_open(JNIEnv *jni)
{
    spaces = find_vm_spaces(vm_fields);
    collections = &FIELD(unsigned, FIELD(uintptr_t, offset_of("Universe", "_collectedHeap"), 0),
                         offset_of("CollectedHeap", "_total_collections"));
    sample_array = (*jni)->NewGlobalRef(jni, (*jni)->NewIntArray(jni, 1));
    reference_class = (*jni)->NewGlobalRef(jni, (*jni)->FindClass(jni, "java/lang/ref/Reference"));
    is_handling = (*jni)->GetStaticFieldID(jni, reference_class, "processPendingActive", "Z");
    has_pending = (*jni)->GetStaticMethodID(jni, reference_class, "hasReferencePendingList", "()Z");
    jclass finalizer = (*jni)->FindClass(jni, "java/lang/ref/Finalizer");
    jfieldID queue =
        (*jni)->GetStaticFieldID(jni, finalizer, "queue", "Ljava/lang/ref/ReferenceQueue;");
    finalizer_queue =
        (*jni)->NewGlobalRef(jni, (*jni)->GetStaticObjectField(jni, finalizer, queue));
    queue_length =
        (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, finalizer_queue), "queueLength", "J");
}

static long step_bytes(void)
{
    return MAX(proven_bytes / STEPS_TO_DOUBLE, LEAST_STEP_BYTES);
}

/* In a heap that tight, soft references are cleared too. */
void set_pace(enum pace pace)
{
    static long usual_soft_lifetime;
    if (!is_recorded || pace == current_pace)
        return;
    long *soft_lifetime = find_vm_flag(vm_fields, vm_types, "SoftRefLRUPolicyMSPerMB");
    if (current_pace == PACE_FOR_PEAK)
        add_note("warmup_heap_bytes", proven_bytes + step_bytes());
    else
        usual_soft_lifetime = *soft_lifetime;
    *soft_lifetime = pace == PACE_FOR_PEAK ? 0 : usual_soft_lifetime;
    current_pace = pace;
    sample_allocation(pace == PACE_NOT ? 0 : SAMPLE_BYTES);
}

static long bytes_in_use(void)
{
    long bytes = 0;
    for (unsigned index = 0; index < VM_SPACES; index++) {
        struct vm_space space = read_vm_space(&spaces, index);
        bytes += (long)(*space.top - space.bottom);
    }
    return bytes;
}

/* Serial's old space is 20 parts in 30 of the heap, eden 8, and one survivor space stays empty. A
 * full collection fills the old space first, so an object too large for eden needs all to fit
 * there. `bytes` includes the object. */
static long heap_for(long bytes, long object_bytes)
{
    return MAX(bytes * 30 / 29, MIN(object_bytes * 30 / 8, bytes * 30 / 20));
}

/* It polls, since this thread may hold a lock that the handler or a finalizer needs. */
static void wait_for_references(JNIEnv *jni)
{
    static int timeouts;
    for (int waits = 0; timeouts < MOST_TIMEOUTS; waits++) {
        if (!(*jni)->CallStaticBooleanMethod(jni, reference_class, has_pending) &&
            !(*jni)->GetStaticBooleanField(jni, reference_class, is_handling) &&
            !(*jni)->GetLongField(jni, finalizer_queue, queue_length))
            return;
        if (waits == MOST_WAITS) {
            timeouts++;
            return;
        }
        usleep(1000);
    }
}

long collect_fully(JNIEnv *jni)
{
    check((*jvmti)->ForceGarbageCollection(jvmti));
    long bytes = bytes_in_use();
    wait_for_references(jni);
    return bytes;
}

/* It takes the rest of eden for an array of ints that nothing refers to, as the VM does with the
 * rest of a buffer. No collection can start while another array's elements are held. */
void fill_eden(JNIEnv *jni)
{
    enum { ARRAY_HEADER_WORDS = 4, MOST_WORDS = 1 << 30 };
    jint *elements = (*jni)->GetPrimitiveArrayCritical(jni, sample_array, NULL);
    struct vm_space eden = read_vm_space(&spaces, EDEN_SPACE);
    for (uintptr_t top; (top = *eden.top) + ARRAY_HEADER_WORDS * sizeof(jint) <= eden.end;) {
        jint words = (jint)MIN((eden.end - top) / sizeof(jint), MOST_WORDS);
        if (!__sync_bool_compare_and_swap(eden.top, top, top + words * sizeof(jint)))
            continue;
        volatile jint *header = (jint *)top;
        header[0] = 1; /* unlocked */
        header[1] = 0;
        header[2] = elements[-2]; /* the class */
        header[3] = words - ARRAY_HEADER_WORDS;
    }
    (*jni)->ReleasePrimitiveArrayCritical(jni, sample_array, elements, JNI_ABORT);
}

static void measure_peak(JNIEnv *jni, long object_bytes)
{
    long needed = heap_for(collect_fully(jni), object_bytes);
    proven_bytes = MAX(proven_bytes, needed);
    awaits_collection = false;
}

static void keep_pace(JNIEnv *jni, long object_bytes)
{
    long step = step_bytes(), ceiling = proven_bytes + step;
    bool seeks_peak = current_pace == PACE_FOR_PEAK;
    bool is_due = seeks_peak ? heap_for(bytes_in_use(), object_bytes) > ceiling
                             : (long)REQUEST(REQUEST_BURDEN, 0) >= step;
    if (seeks_peak && is_due && object_bytes >= step / 2) {
        measure_peak(jni, object_bytes); /* the object may be gone by the next collection */
    } else if (awaits_collection && *collections != collections_before) {
        awaits_collection = false;
        wait_for_references(jni);
        if (heap_for(bytes_in_use(), 0) + step / 2 > ceiling)
            measure_peak(jni, 0);
    } else if (is_due && !awaits_collection) {
        awaits_collection = true;
        collections_before = *collections;
        fill_eden(jni);
    }
}

void pace(JNIEnv *jni, long object_bytes)
{
    if (current_pace == PACE_NOT || atomic_flag_test_and_set(&is_busy))
        return;
    REQUEST(REQUEST_ASIDE, true);
    keep_pace(jni, object_bytes);
    REQUEST(REQUEST_ASIDE, false);
    atomic_flag_clear(&is_busy);
}

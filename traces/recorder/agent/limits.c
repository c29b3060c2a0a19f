/* Two things tie a program to -Xmx beside its objects: it may ask for that size, and by default its
 * direct buffers may not exceed it. Both go through native methods, which are wrapped here. So is
 * System.gc, whose collections a replay does not make. */
#include "traces/recorder/agent/agent.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LEAST_STEP_BYTES = 512 << 10, STEPS_TO_DOUBLE = 32, NOTE_BYTES = 400 };

static bool is_watching;
static char asker[NOTE_BYTES]; /* the note on who first asked for the heap's size */
static long most_direct_bytes, direct_ceiling = LEAST_STEP_BYTES;
static bool needs_collections; /* for its direct buffers to be freed */
static bool has_run_out;
static _Atomic long explicit_collections;

static void(JNICALL *collect)(JNIEnv *, jobject);
static jlong(JNICALL *max_memory)(JNIEnv *, jobject);
static jobject(JNICALL *memory_usage)(JNIEnv *, jobject, jboolean);
static jlong(JNICALL *allocate_memory)(JNIEnv *, jobject, jlong);

static void note_asker(jint depth)
{
    jmethodID method;
    jlocation place;
    jclass class;
    char *name = NULL, *signature = NULL;
    if (!is_watching || *asker)
        return;
    strcpy(asker, "reads_heap_size native code");
    if ((*jvmti)->GetFrameLocation(jvmti, NULL, depth, &method, &place) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
        return;
    check((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL));
    check((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL));
    if (name && signature) /* which is Lpackage/Class; */
        snprintf(asker, sizeof asker, "reads_heap_size %.*s.%s", (int)strcspn(signature + 1, ";."),
                 signature + 1, name);
    for (char *slash = asker; (slash = strchr(slash, '/'));)
        *slash = '.';
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
}

static jlong JNICALL watch_max_memory(JNIEnv *jni, jobject runtime)
{
    note_asker(1);
    return max_memory(jni, runtime);
}

static jobject JNICALL watch_memory_usage(JNIEnv *jni, jobject bean, jboolean of_heap)
{
    if (of_heap)
        note_asker(2);
    return memory_usage(jni, bean, of_heap);
}

static void JNICALL watch_collect(JNIEnv *jni, jobject runtime)
{
    explicit_collections++;
    collect(jni, runtime);
}

void JNICALL see_exhaustion(jvmtiEnv *environment, JNIEnv *jni, jint flags, const void *reserved,
                            const char *description)
{
    (void)environment, (void)jni, (void)reserved, (void)description;
    has_run_out |= (flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) != 0;
}

static long direct_bytes(JNIEnv *jni)
{
    static jobject total;
    static jfieldID value;
    if (!total) {
        jclass bits = (*jni)->FindClass(jni, "java/nio/Bits");
        jobject found = (*jni)->GetStaticObjectField(
            jni, bits,
            (*jni)->GetStaticFieldID(jni, bits, "TOTAL_CAPACITY",
                                     "Ljava/util/concurrent/atomic/AtomicLong;"));
        value = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, found), "value", "J");
        total = (*jni)->NewGlobalRef(jni, found);
    }
    return (*jni)->GetLongField(jni, total, value);
}

/* At its limit the JDK collects, and waits for the cleaners. This does so at a ceiling just above
 * the most that has been left afterwards. One below what lives in the heap would tell nothing. */
static void pace_direct_buffers(JNIEnv *jni)
{
    long bytes = direct_bytes(jni);
    if (bytes > direct_ceiling) {
        long heap_bytes = collect_fully(jni), left = direct_bytes(jni);
        needs_collections |= left + LEAST_STEP_BYTES / 2 < bytes;
        bytes = left;
        long ceiling = MAX(bytes + MAX(bytes / STEPS_TO_DOUBLE, LEAST_STEP_BYTES), heap_bytes);
        direct_ceiling = MAX(direct_ceiling, ceiling);
    }
    most_direct_bytes = MAX(most_direct_bytes, bytes);
}

/* A direct buffer has been counted against the limit by the time that it gets here. */
static jlong JNICALL watch_allocate_memory(JNIEnv *jni, jobject unsafe, jlong bytes)
{
    if (is_watching) {
        REQUEST(REQUEST_ASIDE, true);
        pace_direct_buffers(jni);
        REQUEST(REQUEST_ASIDE, false);
    }
    return allocate_memory(jni, unsafe, bytes);
}

static bool is_of_jdk(JNIEnv *jni, jmethodID method)
{
    jclass class;
    jobject loader = NULL;
    return jni && (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) == JVMTI_ERROR_NONE &&
           (*jvmti)->GetClassLoader(jvmti, class, &loader) == JVMTI_ERROR_NONE && !loader;
}

void JNICALL intercept_native(jvmtiEnv *environment, JNIEnv *jni, jthread thread, jmethodID method,
                              void *code, void **replacement)
{
    static const struct {
        const char *name;
        void *wrapper, *original;
    } wrapped[] = {{"maxMemory", (void *)watch_max_memory, &max_memory},
                   {"getMemoryUsage0", (void *)watch_memory_usage, &memory_usage},
                   {"allocateMemory0", (void *)watch_allocate_memory, &allocate_memory},
                   {"gc", (void *)watch_collect, &collect},
                   {"beforeHalt", (void *)before_halt}};
    (void)environment, (void)thread;
    for (size_t index = 0; index < sizeof wrapped / sizeof *wrapped; index++) {
        if (!is_named(method, wrapped[index].name) || !is_of_jdk(jni, method) ||
            (!wrapped[index].original && !options.warmup_runs))
            continue;
        if (wrapped[index].original)
            memcpy(wrapped[index].original, &code, sizeof code);
        *replacement = wrapped[index].wrapper;
    }
}

/* A window leaves out the start of the run, so its trace gives no least heap anyway. */
void watch_limits(void)
{
    is_watching = !options.has_window;
}

void note_limits(void)
{
    is_watching = false;
    if (*asker)
        REQUEST(REQUEST_NOTE, asker);
    if (has_run_out)
        add_note("out_of_memory", 1);
    if (explicit_collections && !*(bool *)find_vm_flag(vm_fields, vm_types, "DisableExplicitGC"))
        add_note("explicit_collections", explicit_collections);
    add_note("max_heap_bytes", *(long *)find_vm_flag(vm_fields, vm_types, "MaxHeapSize"));
    if (*(long *)find_vm_flag(vm_fields, vm_types, "MaxDirectMemorySize"))
        return;
    add_note("direct_bytes", most_direct_bytes);
    if (needs_collections && *(bool *)find_vm_flag(vm_fields, vm_types, "DisableExplicitGC"))
        add_note("direct_buffers_linger", 1);
}

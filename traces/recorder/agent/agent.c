/* Loads the agent. Its options, in order: warmup=RUNS, probe=BYTES, collect=1 and window=1. */
#include "traces/recorder/agent/agent.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

jvmtiEnv *jvmti;
const struct vm_field *vm_fields;
const struct vm_type *vm_types;
bool is_recorded;
struct agent_options options;

static JavaVM *java_vm;

void give_up(const char *reason)
{
    REQUEST(REQUEST_ABANDON, reason);
    fprintf(stderr, "heapsim: %s\n", reason);
    _Exit(EXIT_FAILURE);
}

void check(jvmtiError error)
{
    char reason[80];
    if (error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_WRONG_PHASE) /* the VM is ending */
        return;
    snprintf(reason, sizeof reason, "the Java VM refused the agent with JVMTI error %d", error);
    give_up(reason);
}

static const void *vm_table(const char *name)
{
    const void **variable = dlsym(RTLD_DEFAULT, name);
    if (!variable)
        give_up("this Java VM is not supported: it is not HotSpot");
    return *variable;
}

uintptr_t offset_of(const char *type, const char *name)
{
    uintptr_t offset = find_vm_field(vm_fields, type, name);
    if (offset == NO_VM_FIELD)
        give_up("this Java VM is not supported: it lacks a field that the agent reads");
    return offset;
}

bool is_named(jmethodID method, const char *expected)
{
    char *name;
    if ((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL) != JVMTI_ERROR_NONE)
        return false;
    bool matches = strcmp(name, expected) == 0;
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    return matches;
}

void sample_allocation(int bytes)
{
    if (bytes)
        check((*jvmti)->SetHeapSamplingInterval(jvmti, bytes));
    check((*jvmti)->SetEventNotificationMode(jvmti, bytes ? JVMTI_ENABLE : JVMTI_DISABLE,
                                             JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL));
}

void add_note(const char *key, long value)
{
    char note[80];
    snprintf(note, sizeof note, "%s %ld", key, value);
    REQUEST(REQUEST_NOTE, note);
}

static void JNICALL see_allocation(jvmtiEnv *environment, JNIEnv *jni, jthread thread,
                                   jobject object, jclass class, jlong bytes)
{
    (void)environment, (void)thread, (void)object, (void)class;
    if (is_recorded)
        pace(jni, bytes);
    else
        measure_probe(jni, bytes);
}

static void JNICALL start(jvmtiEnv *environment, JNIEnv *jni, jthread thread)
{
    (void)environment, (void)thread;
    is_recorded =
        VALGRIND_DO_CLIENT_REQUEST_EXPR(0, REQUEST_DESCRIBE, vm_fields, vm_types, 0, 0, 0);
    measure_open(jni);
    if (is_recorded) {
        pacer_open(jni);
        watch_limits();
    }
    if (options.warmup_runs) {
        set_pace(PACE_FOR_PEAK);
        intercept_main();
    } else if (!options.has_window || REQUEST(REQUEST_PHASE, 0)) {
        measure_begin(jni);
    }
    if (options.has_window)
        follow_window(java_vm);
}

static long take_option(char **text, const char *name)
{
    *text += **text == ',';
    return strncmp(*text, name, strlen(name)) == 0 ? strtol(*text + strlen(name), text, 10) : 0;
}

static void read_options(char *text)
{
    options.warmup_runs = take_option(&text, "warmup=");
    for (long gap = take_option(&text, "probe="); gap; gap = take_option(&text, "+")) {
        if (gap < 0 || options.probe_gap_count == MOST_PROBE_GAPS)
            give_up("the agent's probe takes up to 64 positive numbers of bytes");
        options.probe_gaps[options.probe_gap_count++] = gap;
    }
    options.collects = take_option(&text, "collect=");
    options.has_window = take_option(&text, "window=");
    if (*text || options.warmup_runs < 0)
        give_up("the agent's options are warmup=RUNS,probe=BYTES,collect=1");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                                        JVMTI_EVENT_THREAD_END, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                        JVMTI_EVENT_RESOURCE_EXHAUSTED};
    (void)reserved;
    java_vm = vm;
    read_options(text ? text : "");
    vm_fields = vm_table("gHotSpotVMStructs");
    vm_types = vm_table("gHotSpotVMTypes");
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)
        give_up("this Java VM is not supported: it lacks JVMTI 11");
    /* Methods have names only once the VM has started, and some are bound before the usual start.
     */
    jvmtiCapabilities needs = {.can_tag_objects = 1,
                               .can_generate_early_vmstart = 1,
                               .can_generate_resource_exhaustion_heap_events = 1,
                               .can_generate_native_method_bind_events = 1,
                               .can_generate_sampled_object_alloc_events = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = start,
                                     .VMDeath = measure_end,
                                     .NativeMethodBind = intercept_native,
                                     .ResourceExhausted = see_exhaustion,
                                     .ThreadEnd = measure_thread_end,
                                     .SampledObjectAlloc = see_allocation};
    check((*jvmti)->AddCapabilities(jvmti, &needs));
    check((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    for (size_t index = 0; index < sizeof events / sizeof *events; index++)
        check((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[index], NULL));
    return JNI_OK;
}

/* Loads the agent. Its options are warmup=RUNS, probe=BYTES and collect=1, in that order. */
#include "traces/recorder/agent/agent.h"

#include "traces/recorder/requests.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

jvmtiEnv *jvmti;

static long warmup_runs;
static long probe_bytes;
static bool collects; /* fully, after each warm-up run */

void give_up(const char *reason)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_ABANDON, reason, 0, 0, 0, 0);
    fprintf(stderr, "heapsim: %s\n", reason);
    _Exit(EXIT_FAILURE);
}

void check(jvmtiError error)
{
    char reason[80];
    if (error == JVMTI_ERROR_NONE)
        return;
    snprintf(reason, sizeof reason, "the Java VM refused the agent with JVMTI error %d", error);
    give_up(reason);
}

static void JNICALL start(jvmtiEnv *environment, JNIEnv *jni, jthread thread)
{
    (void)environment, (void)thread;
    measure_open(jni, probe_bytes, collects);
    intercept_main(warmup_runs);
}

static long take_option(char **text, const char *name)
{
    *text += **text == ',';
    return strncmp(*text, name, strlen(name)) == 0 ? strtol(*text + strlen(name), text, 10) : 0;
}

static void read_options(char *text)
{
    warmup_runs = take_option(&text, "warmup=");
    probe_bytes = take_option(&text, "probe=");
    collects = take_option(&text, "collect=");
    if (*text || warmup_runs < 0 || probe_bytes < 0)
        give_up("the agent's options are warmup=RUNS,probe=BYTES,collect=1");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                                        JVMTI_EVENT_THREAD_END};
    (void)reserved;
    read_options(options ? options : "");
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)
        give_up("this Java VM is not supported: it lacks JVMTI 11");
    jvmtiCapabilities needs = {.can_tag_objects = 1,
                               .can_generate_native_method_bind_events = 1,
                               .can_generate_sampled_object_alloc_events = probe_bytes > 0};
    jvmtiEventCallbacks callbacks = {.VMInit = start,
                                     .VMDeath = measure_end,
                                     .NativeMethodBind = intercept_exit,
                                     .ThreadEnd = measure_thread_end,
                                     .SampledObjectAlloc = measure_sample};
    check((*jvmti)->AddCapabilities(jvmti, &needs));
    check((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    for (size_t index = 0; index < sizeof events / sizeof *events; index++)
        check((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[index], NULL));
    return JNI_OK;
}

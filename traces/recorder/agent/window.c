#include "traces/recorder/agent/agent.h"

#include "traces/recorder/channel.h"

#include <pthread.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 50000 };

static void wait_for(enum window_phase phase)
{
    while (REQUEST(REQUEST_PHASE, 0) < phase)
        usleep(POLL_MICROSECONDS);
}

/* The program sees this thread only while it begins or ends the trace. */
static void *follow(void *argument)
{
    JavaVM *vm = argument;
    JNIEnv *jni;
    JavaVMAttachArgs naming = {JNI_VERSION_10, "heapsim"};
    for (enum window_phase phase = IN_WINDOW; phase <= AFTER_WINDOW; phase++) {
        wait_for(phase);
        if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &naming) != JNI_OK)
            return NULL; /* the VM is ending */
        if (phase == IN_WINDOW)
            measure_begin(jni);
        else
            measure_end(jvmti, jni);
        (*vm)->DetachCurrentThread(vm);
    }
    return NULL;
}

void follow_window(JavaVM *vm)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, follow, vm) != 0)
        give_up("cannot start a thread to wait for the window");
}

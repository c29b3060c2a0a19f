/* The launcher calls main through JNI, so replacing that one JNI function repeats any program,
 * however its command line names it. System.exit calls the native Shutdown.beforeHalt before it
 * does anything; that is replaced too, and throws during warm-up. */
#include "traces/recorder/agent/agent.h"

#include <stdbool.h>
#include <string.h>

enum { LOCAL_REFERENCES = 64 };

static long warmup_runs;
static void(JNICALL *call_static_method)(JNIEnv *, jclass, jmethodID, va_list);
static JNIEnv *warming_thread; /* null outside warm-up */
static bool has_exited;

static void JNICALL before_halt(JNIEnv *jni, jclass shutdown)
{
    (void)shutdown;
    if (!warming_thread)
        return;
    if (jni != warming_thread)
        give_up("warm-up cannot repeat a program that exits from another thread than main's");
    has_exited = true;
    (*jni)->ThrowNew(jni, (*jni)->FindClass(jni, "java/lang/ThreadDeath"), NULL);
}

static bool is_named(jmethodID method, const char *expected)
{
    char *name;
    check((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL));
    bool matches = strcmp(name, expected) == 0;
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    return matches;
}

void JNICALL intercept_exit(jvmtiEnv *environment, JNIEnv *jni, jthread thread, jmethodID method,
                            void *code, void **replacement)
{
    (void)environment, (void)jni, (void)thread, (void)code;
    if (is_named(method, "beforeHalt"))
        *replacement = (void *)before_halt;
}

static jmethodID method_of(JNIEnv *jni, jobject object, const char *name, const char *signature)
{
    return (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, object), name, signature);
}

/* Waits for one thread that would keep the VM alive, if there is any. */
static bool join_a_thread(JNIEnv *jni)
{
    jthread self;
    jthread *threads;
    jint count;
    check((*jvmti)->GetCurrentThread(jvmti, &self));
    check((*jvmti)->GetAllThreads(jvmti, &count, &threads));
    jthread found = NULL;
    for (jint index = 0; index < count; index++)
        if (!(*jni)->IsSameObject(jni, threads[index], self) &&
            !(*jni)->CallBooleanMethod(jni, threads[index],
                                       method_of(jni, self, "isDaemon", "()Z")))
            found = threads[index];
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    if (found)
        (*jni)->CallVoidMethod(jni, found, method_of(jni, found, "join", "()V"));
    return found;
}

/* A closed PrintStream discards its text quietly, so later runs would do less work. */
static void require_open_output(JNIEnv *jni)
{
    jclass system = (*jni)->FindClass(jni, "java/lang/System");
    jobject out = (*jni)->GetStaticObjectField(
        jni, system, (*jni)->GetStaticFieldID(jni, system, "out", "Ljava/io/PrintStream;"));
    jclass filter = (*jni)->FindClass(jni, "java/io/FilterOutputStream");
    jfieldID destination = (*jni)->GetFieldID(jni, filter, "out", "Ljava/io/OutputStream;");
    if (out && !(*jni)->GetObjectField(jni, out, destination))
        give_up("warm-up cannot repeat a program that closes System.out; have it write a file");
}

/* Main may change its arguments, so each run gets a copy. */
static void run_once(JNIEnv *jni, jclass class, jmethodID method, jobject arguments)
{
    (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES);
    jvalue copy = {0};
    if (arguments)
        copy.l = (*jni)->CallObjectMethod(
            jni, arguments, method_of(jni, arguments, "clone", "()Ljava/lang/Object;"));
    has_exited = false;
    (*jni)->CallStaticVoidMethodA(jni, class, method, &copy);
    if ((*jni)->ExceptionCheck(jni) && !has_exited) {
        (*jni)->ExceptionDescribe(jni);
        give_up("the program threw an exception during warm-up");
    }
    (*jni)->ExceptionClear(jni);
    while (!has_exited && join_a_thread(jni))
        continue;
    require_open_output(jni);
    (*jni)->PopLocalFrame(jni, NULL);
    measure_after_warmup_run();
}

static bool takes_arguments(jmethodID method)
{
    jint parameters;
    check((*jvmti)->GetArgumentsSize(jvmti, method, &parameters));
    return parameters > 0;
}

static void warm_up(JNIEnv *jni, jclass class, jmethodID method, jobject strings)
{
    warming_thread = jni;
    for (long run = 0; run < warmup_runs; run++)
        run_once(jni, class, method, strings);
    warming_thread = NULL;
}

static void JNICALL call_static_void_method(JNIEnv *jni, jclass class, jmethodID method, ...)
{
    static bool has_called_main;
    va_list arguments;
    if (!has_called_main && is_named(method, "main")) {
        has_called_main = true;
        va_start(arguments, method);
        /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start after one file */
        warm_up(jni, class, method, takes_arguments(method) ? va_arg(arguments, jobject) : NULL);
        va_end(arguments);
        measure_begin(jni);
    }
    va_start(arguments, method);
    call_static_method(jni, class, method, arguments);
    va_end(arguments);
}

void intercept_main(long runs)
{
    jniNativeInterface *functions;
    warmup_runs = runs;
    check((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                             NULL));
    check((*jvmti)->GetJNIFunctionTable(jvmti, &functions));
    call_static_method = functions->CallStaticVoidMethodV;
    functions->CallStaticVoidMethod = call_static_void_method;
    check((*jvmti)->SetJNIFunctionTable(jvmti, functions));
    (*jvmti)->Deallocate(jvmti, (unsigned char *)functions);
}

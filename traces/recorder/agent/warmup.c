/* The launcher calls main through JNI, so replacing the JNI functions for that repeats any program,
 * however its command line names it. System.exit calls the native Shutdown.beforeHalt before it
 * does anything; that is replaced too, and throws during warm-up. */
#include "traces/recorder/agent/agent.h"

enum { LOCAL_REFERENCES = 64 };

struct main {
    jobject owner; /* its class, or an instance of that */
    jmethodID method;
    bool is_static;
};

static void(JNICALL *call_static_method)(JNIEnv *, jclass, jmethodID, va_list);
static void(JNICALL *call_method)(JNIEnv *, jobject, jmethodID, va_list);
static JNIEnv *warming_thread; /* null outside warm-up */
static bool has_exited;

void JNICALL before_halt(JNIEnv *jni, jclass shutdown)
{
    (void)shutdown;
    if (!warming_thread)
        return;
    if (jni != warming_thread)
        give_up("warm-up cannot repeat a program that exits from another thread than main's");
    has_exited = true;
    (*jni)->ThrowNew(jni, (*jni)->FindClass(jni, "java/lang/ThreadDeath"), NULL);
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
static void run_once(JNIEnv *jni, struct main main, jobject arguments)
{
    (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES);
    jvalue copy = {0};
    if (arguments)
        copy.l = (*jni)->CallObjectMethod(
            jni, arguments, method_of(jni, arguments, "clone", "()Ljava/lang/Object;"));
    has_exited = false;
    (main.is_static ? (*jni)->CallStaticVoidMethodA : (*jni)->CallVoidMethodA)(jni, main.owner,
                                                                               main.method, &copy);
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

static void warm_up_if_main(JNIEnv *jni, struct main main, va_list arguments)
{
    static bool has_called_main;
    if (has_called_main || !is_named(main.method, "main"))
        return;
    has_called_main = true;
    va_list copy;
    va_copy(copy, arguments);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start after one file */
    jobject strings = takes_arguments(main.method) ? va_arg(copy, jobject) : NULL;
    va_end(copy);
    warming_thread = jni;
    for (long run = 0; run < options.warmup_runs; run++)
        run_once(jni, main, strings);
    warming_thread = NULL;
    measure_begin(jni);
}

static void JNICALL call_static_void_method(JNIEnv *jni, jclass class, jmethodID method, ...)
{
    va_list arguments;
    va_start(arguments, method);
    warm_up_if_main(jni, (struct main){class, method, true}, arguments);
    call_static_method(jni, class, method, arguments);
    va_end(arguments);
}

static void JNICALL call_void_method(JNIEnv *jni, jobject object, jmethodID method, ...)
{
    va_list arguments;
    va_start(arguments, method);
    warm_up_if_main(jni, (struct main){object, method, false}, arguments);
    call_method(jni, object, method, arguments);
    va_end(arguments);
}

void intercept_main(void)
{
    jniNativeInterface *functions;
    check((*jvmti)->GetJNIFunctionTable(jvmti, &functions));
    call_static_method = functions->CallStaticVoidMethodV;
    call_method = functions->CallVoidMethodV;
    functions->CallStaticVoidMethod = call_static_void_method;
    functions->CallVoidMethod = call_void_method;
    check((*jvmti)->SetJNIFunctionTable(jvmti, functions));
    (*jvmti)->Deallocate(jvmti, (unsigned char *)functions);
}

/* The JVMTI agent. It repeats a program's main method to warm the VM up, and marks the last call
 * as the measured one. Under the recorder it drives the tool; elsewhere it prints measurements. */
#ifndef TRACES_RECORDER_AGENT_AGENT_H
#define TRACES_RECORDER_AGENT_AGENT_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

extern jvmtiEnv *jvmti;

/* Ends the VM with a one-line error. */
_Noreturn void give_up(const char *reason);
void check(jvmtiError error);

/* warmup.c: makes the launcher's call of main into `runs` calls, measure_begin, and one more. */
void intercept_main(long runs);
void JNICALL intercept_exit(jvmtiEnv *environment, JNIEnv *jni, jthread thread, jmethodID method,
                            void *code, void **replacement);

/* measure.c. With a `probe_bytes`, it collects that often and prints what is left. */
void measure_open(JNIEnv *jni, long probe_bytes, bool collects);
void measure_after_warmup_run(void);
void measure_begin(JNIEnv *jni);
void JNICALL measure_end(jvmtiEnv *environment, JNIEnv *jni);
void JNICALL measure_thread_end(jvmtiEnv *environment, JNIEnv *jni, jthread thread);
void JNICALL measure_sample(jvmtiEnv *environment, JNIEnv *jni, jthread thread, jobject object,
                            jclass class, jlong bytes);

/* roots.c: what the tool cannot find by itself. */
void send_roots(JNIEnv *jni);
void send_begin(void);

#endif

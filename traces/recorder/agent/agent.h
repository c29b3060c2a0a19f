/* The JVMTI agent. It marks the measured part of a run: all of it, the last of several calls of
 * main, or a window. Under the recorder it drives the tool; elsewhere it prints measurements. */
#ifndef TRACES_RECORDER_AGENT_AGENT_H
#define TRACES_RECORDER_AGENT_AGENT_H

#include "traces/recorder/requests.h"
#include "traces/recorder/vm_structs.h"

#include <jvmti.h>
#include <stdint.h>

#define REQUEST(kind, argument) VALGRIND_DO_CLIENT_REQUEST_EXPR(0, kind, argument, 0, 0, 0, 0)

extern jvmtiEnv *jvmti;
extern const struct vm_field *vm_fields;
extern const struct vm_type *vm_types;
extern bool is_recorded;

enum { MOST_PROBE_GAPS = 64 };

struct agent_options {
    long warmup_runs;
    /* The bytes between the collections whose results it prints. The last gap is repeated. */
    long probe_gaps[MOST_PROBE_GAPS];
    int probe_gap_count;
    bool collects; /* fully, after each warm-up run and before the measured one */
    bool has_window;
};

extern struct agent_options options;

/* Ends the VM with a one-line error. */
[[noreturn]] void give_up(const char *reason);
void check(jvmtiError error);

/* The offset of one of the VM's fields, or the address of a static one. */
uintptr_t offset_of(const char *type, const char *name);

bool is_named(jmethodID method, const char *expected);

/* Has the VM report an allocation after about so many bytes each time, or with 0 no longer. */
void sample_allocation(int bytes);

void add_note(const char *key, long value);

/* warmup.c: makes the launcher's call of main into several, with measure_begin before the last. */
void intercept_main(void);
void JNICALL before_halt(JNIEnv *jni, jclass shutdown);

/* window.c: begins and ends the measured part when heapsim asks. */
void follow_window(JavaVM *vm);

/* measure.c */
void measure_open(JNIEnv *jni);
void measure_after_warmup_run(void);
void measure_begin(JNIEnv *jni);
void JNICALL measure_end(jvmtiEnv *environment, JNIEnv *jni);
void JNICALL measure_thread_end(jvmtiEnv *environment, JNIEnv *jni, jthread thread);
void measure_probe(JNIEnv *jni, long object_bytes);

/* pacer.c: has the recorded VM collect as it would in a tight heap, where that shows something. */
enum pace {
    PACE_NOT,
    PACE_FOR_PEAK,      /* to learn the least heap of a run that is not in the trace */
    PACE_FOR_REFERENCES /* so that the program learns early what it may drop */
};
void pacer_open(JNIEnv *jni);
void set_pace(enum pace pace);
void pace(JNIEnv *jni, long object_bytes);

/* Returns the bytes that are left, once the VM has passed on the references that it cleared. */
long collect_fully(JNIEnv *jni);

/* The next allocation outside a thread's buffer will start a young collection. */
void fill_eden(JNIEnv *jni);

/* limits.c: what ties the program to -Xmx, apart from its objects. */
void JNICALL intercept_native(jvmtiEnv *environment, JNIEnv *jni, jthread thread, jmethodID method,
                              void *code, void **replacement);
void JNICALL see_exhaustion(jvmtiEnv *environment, JNIEnv *jni, jint flags, const void *reserved,
                            const char *description);
void watch_limits(void);
void note_limits(void);

#endif

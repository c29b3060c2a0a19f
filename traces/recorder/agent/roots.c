#include "traces/recorder/agent/agent.h"

#include "traces/recorder/requests.h"

static jlong root_tag;

/* It declines to follow the reference, so that only roots are reported. */
static jint JNICALL tag_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *details,
                             jlong class_tag, jlong holder_class_tag, jlong bytes, jlong *tag,
                             jlong *holder_tag, jint length, void *unused)
{
    (void)details, (void)class_tag, (void)holder_class_tag, (void)bytes, (void)holder_tag;
    (void)length, (void)unused;
    if (kind != JVMTI_HEAP_REFERENCE_SYSTEM_CLASS) /* the tool finds classes itself */
        *tag = root_tag;
    return 0;
}

void send_roots(JNIEnv *jni)
{
    jint count;
    jobject *roots;
    root_tag++;
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = tag_root};
    check((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, NULL));
    check((*jvmti)->GetObjectsWithTags(jvmti, 1, &root_tag, &count, &roots, NULL));
    for (jint index = 0; index < count; index++) {
        /* A local reference points at the object's address. */
        VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_ROOT, *(void **)roots[index], 0, 0, 0, 0);
        (*jni)->DeleteLocalRef(jni, roots[index]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)roots);
}

static jint JNICALL begin_at_first_object(jlong class_tag, jlong bytes, jlong *tag, jint length,
                                          void *unused)
{
    (void)class_tag, (void)bytes, (void)tag, (void)length, (void)unused;
    VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_BEGIN, 0, 0, 0, 0, 0);
    return JVMTI_VISIT_ABORT;
}

/* A walk of the heap stops every thread and makes the heap walkable, as the tool needs. */
void send_begin(void)
{
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = begin_at_first_object};
    check((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, NULL));
}

#include "traces/recorder/agent/agent.h"

#include "traces/recorder/requests.h"

static jlong root_tag;

/* Each callback declines to follow the reference, so that only roots are reported. */
static jint JNICALL tag_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *details,
                             jlong class_tag, jlong holder_class_tag, jlong bytes, jlong *tag,
                             jlong *holder_tag, jint length, void *at_first_root)
{
    (void)details, (void)class_tag, (void)holder_class_tag, (void)bytes, (void)holder_tag;
    (void)length;
    if (at_first_root) {
        VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_BEGIN, 0, 0, 0, 0, 0);
        return JVMTI_VISIT_ABORT;
    }
    if (kind != JVMTI_HEAP_REFERENCE_SYSTEM_CLASS) /* the tool finds classes itself */
        *tag = root_tag;
    return 0;
}

static void walk_roots(const void *at_first_root)
{
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = tag_root};
    check((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, at_first_root));
}

void send_roots(JNIEnv *jni)
{
    jint count;
    jobject *roots;
    root_tag++;
    walk_roots(NULL);
    check((*jvmti)->GetObjectsWithTags(jvmti, 1, &root_tag, &count, &roots, NULL));
    for (jint index = 0; index < count; index++) {
        /* A local reference points at the object's address. */
        VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_ROOT, *(void **)roots[index], 0, 0, 0, 0);
        (*jni)->DeleteLocalRef(jni, roots[index]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)roots);
}

/* A walk of the roots stops every thread and makes the heap walkable, as the tool needs. */
void send_begin(void)
{
    walk_roots(&root_tag);
}

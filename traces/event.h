/* One event of a trace, as every reader yields it and every writer takes it. Objects are named by
 * birth number: the k-th allocation is object k, and 0 is null. docs/traces.md gives the meanings.
 *
 * The recorder includes this file, so it may not depend on libc. */
#ifndef TRACES_EVENT_H
#define TRACES_EVENT_H

#include "traces/sample.h"

#define MAX_OBJECT_BYTES (UINT64_C(64) << 30)
#define MAX_OBJECTS UINT32_C(4000000000)
#define MAX_ALIGNMENT (UINT64_C(1) << 30)
#define MAX_HEADER_BYTES 4096
#define MAX_OUTSIDE_BYTES (UINT64_C(256) << 30)
#define MAX_TEXT_BYTES (1 << 18) /* a site name, a note, or the offsets of a class */

/* The values are part of the binary format. Beside each kind, the fields that it uses. */
enum event_kind {
    EVENT_LOAD,    /* object, offset, bytes */
    EVENT_STORE,   /* object, offset, bytes */
    EVENT_LINK,    /* object, offset, target, interior */
    EVENT_ROOT,    /* number (the slot), target, interior */
    EVENT_USE,     /* object */
    EVENT_FORGET,  /* object, offset: erases a pointer at no cost, and as no use */
    EVENT_FREE,    /* object */
    EVENT_NEW,     /* bytes, site, class_number; a reader also sets object */
    EVENT_REALLOC, /* as EVENT_NEW, and target (the old object) */
    EVENT_THREAD,  /* number */
    EVENT_WORK,    /* number (instructions) */
    EVENT_BEGIN,
    /* The next four are declarations. Sites and classes are numbered from 1 as they come. */
    EVENT_LAYOUT, /* offset (header bytes), bytes (pointer size); before all else */
    EVENT_SITE,   /* data, bytes: one line of UTF-8, with no terminator */
    EVENT_CLASS,  /* data, bytes: a struct object_class and its offsets */
    EVENT_NOTE,   /* data, bytes: "KEY VALUE", which `info` shows */
    /* The rest tell of the process around the heap, and came with version 2. */
    EVENT_FORK,    /* a `begin` in a new process, in which only the present thread goes on */
    EVENT_EXIT,    /* the present thread ends */
    EVENT_WAIT,    /* number (nanoseconds in which no thread ran) */
    EVENT_TRIM,    /* number (the bytes that malloc_trim may keep) */
    EVENT_MALLOPT, /* offset (the parameter), bytes (the value): each an int's 32 bits */
    EVENT_DISCARD, /* object, offset, bytes: the program gives the pages there back */
    EVENT_TOUCH,   /* offset, bytes: of the memory outside the heap, which is then resident */
    EVENT_RELEASE, /* offset, bytes: likewise, and then it is not */
    EVENT_MISS,    /* offset: likewise, of a line that is used and cannot be in L1 */
    EVENT_SAMPLE,  /* data, bytes: a struct core_sample, which stands for the work that follows */
    EVENT_KERNEL,  /* data, bytes: a struct kernel_work */
    EVENT_REFER,   /* object, offset, target, interior (a strength): sets a reference's referent */
    EVENT_KINDS
};

/* How firmly a reference holds its referent. The values are part of the binary format. */
enum strength { STRONG, SOFT, WEAK, FINAL, PHANTOM, STRENGTHS };

static inline int is_declaration(enum event_kind kind)
{
    return kind >= EVENT_LAYOUT && kind <= EVENT_NOTE;
}

static inline int has_data(enum event_kind kind)
{
    return (kind >= EVENT_SITE && kind <= EVENT_NOTE) || kind == EVENT_SAMPLE ||
           kind == EVENT_KERNEL;
}

struct event {
    enum event_kind kind;
    uint32_t object;
    uint32_t target;
    uint32_t interior;     /* how far into the target the pointer points */
    uint32_t site;         /* 0: unknown */
    uint32_t class_number; /* 0: not zeroed, default alignment, pointer fields unknown */
    uint64_t offset;
    uint64_t bytes;
    uint64_t number;
    const void *data;
};

#define NO_POINTER_ARRAY UINT32_MAX

/* What a recorder knows of an object beyond its size. Stored as is in the binary format. */
struct object_class {
    uint32_t zeroed;        /* 1 if the allocation must yield zeroes */
    uint32_t alignment;     /* a power of two, or 0 for the manager's own */
    uint32_t pointer_array; /* every word from this offset on is a pointer, or NO_POINTER_ARRAY */
    uint32_t pointer_count;
    uint32_t pointer_offsets[]; /* ascending */
};

#endif

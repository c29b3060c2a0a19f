/* Writes heapsim's binary traces from a language runtime. Each event means what the line of the
 * same name means in a text trace, and is checked by the same rules.
 *
 * Functions that return int give 0, or -1 on failure. The first failure sticks: later calls do
 * nothing and fail too, so it is enough to check heapsim_finish. One thread at a time may use a
 * writer. */
#ifndef HEAPSIM_H
#define HEAPSIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct heapsim_writer;

/* Nothing appears at `path` until heapsim_finish succeeds. If the path cannot be written, the
 * writer has failed already. Returns null only for want of memory, and every function takes null
 * as a failed writer. */
struct heapsim_writer *heapsim_open(const char *path);

/* Completes the trace and puts it at its path in one step. */
int heapsim_finish(struct heapsim_writer *writer);

/* Frees the writer. An unfinished trace is discarded. */
void heapsim_close(struct heapsim_writer *writer);

/* Null, or the first failure in one line, which lasts until heapsim_close. */
const char *heapsim_error(const struct heapsim_writer *writer);

/* Before all else. Without it objects include no header, and pointers have 8 bytes. */
int heapsim_layout(struct heapsim_writer *writer, uint64_t header_bytes, uint64_t pointer_bytes);

/* A fact for `heapsim info`. With the key "lacks", the value names what the trace leaves out, such
 * as "accesses instructions frees", and heapsim then refuses or flags what would need it. */
int heapsim_note(struct heapsim_writer *writer, const char *key, const char *value);

/* Where objects are allocated. Returns a number for heapsim_new, or 0 on failure. */
uint32_t heapsim_site(struct heapsim_writer *writer, const char *name);

/* All zeroes is a class with no pointer fields. */
struct heapsim_class {
    int zeroed;                      /* the allocation must yield zeroes */
    uint32_t alignment;              /* a power of two, or 0 for the manager's own */
    const uint32_t *pointer_offsets; /* ascending */
    size_t pointer_count;
    int has_array; /* then every word from `array_offset` on is a pointer */
    uint32_t array_offset;
};

/* Returns a number for heapsim_new, or 0 on failure. */
uint32_t heapsim_declare_class(struct heapsim_writer *writer, const struct heapsim_class *layout);

/* An ID is any number but 0, which is null. A later allocation may take it again, so addresses make
 * good IDs. `site` and `class_number` may be 0, for unknown. */
int heapsim_new(struct heapsim_writer *writer, uint64_t id, uint64_t bytes, uint32_t site,
                uint32_t class_number);
int heapsim_realloc(struct heapsim_writer *writer, uint64_t id, uint64_t bytes, uint64_t old,
                    uint32_t site);
int heapsim_free(struct heapsim_writer *writer, uint64_t id);

/* For a runtime whose collector moves objects: from now on the object has the ID `new_id`. Any
 * other object that had it loses it. This is no event of the trace. */
int heapsim_move(struct heapsim_writer *writer, uint64_t id, uint64_t new_id);

int heapsim_load(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t bytes);
int heapsim_store(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t bytes);
int heapsim_use(struct heapsim_writer *writer, uint64_t id);

/* Writes a pointer to `target`, or null. */
int heapsim_link(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t target);

/* Erases a pointer at no cost, as a collector clears a weak reference. */
int heapsim_forget(struct heapsim_writer *writer, uint64_t id, uint64_t offset);

/* Any number names a slot, such as a variable's address. A null target clears it. */
int heapsim_root(struct heapsim_writer *writer, uint64_t slot, uint64_t target);

int heapsim_thread(struct heapsim_writer *writer, uint64_t thread);
int heapsim_work(struct heapsim_writer *writer, uint64_t instructions);
int heapsim_begin(struct heapsim_writer *writer);

/* The present thread ends. */
int heapsim_exit(struct heapsim_writer *writer);

/* Time passes in which no thread runs. */
int heapsim_wait(struct heapsim_writer *writer, uint64_t nanoseconds);

/* The runtime's own calls of malloc_trim and mallopt. */
int heapsim_trim(struct heapsim_writer *writer, uint64_t pad);
int heapsim_mallopt(struct heapsim_writer *writer, int parameter, int value);

/* Gives back the whole pages in a range of an object, as madvise does. */
int heapsim_discard(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t bytes);

/* Memory outside the heap is used, or given back. The offsets are the runtime's to choose, below
 * 256 GB, and cost least if they are dense. */
int heapsim_touch(struct heapsim_writer *writer, uint64_t offset, uint64_t bytes);
int heapsim_release(struct heapsim_writer *writer, uint64_t offset, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif

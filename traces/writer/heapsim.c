/* The library's calls. Each packs its arguments as a `struct call`, and is made as an attempt. */
#include "traces/writer/heapsim.h"

#include "support/fail.h"
#include "traces/binary_writer.h"
#include "traces/builder.h"
#include "traces/writer/signals.h"

#include <stdlib.h>
#include <unistd.h>

struct heapsim_writer {
    struct output output;
    struct binary_writer *binary; /* null once the trace is complete */
    struct trace_builder builder;
    struct number_map objects; /* by ID */
    ARRAY(char) scratch;       /* for a declaration; a failure would leak anything local */
    pid_t owner;
    uint64_t calls;
    char error[ERROR_BYTES];
};

struct call {
    struct heapsim_writer *writer;
    const char *name;
    uint64_t id, target_id;
    struct event event;
    const char *text, *value;
    const struct heapsim_class *layout;
    void (*action)(struct call *call); /* null: add the event */
};

[[noreturn]] static void refuse(const struct call *call, const char *cause)
{
    fail("call %lu, %s: %s", call->writer->calls, call->name, cause);
}

static void reject_event(void *call, char *cause)
{
    char kept[ERROR_BYTES];
    g_strlcpy(kept, cause, sizeof kept);
    g_free(cause);
    refuse(call, kept);
}

/* A child of fork shares the file, and would mix its blocks into the parent's. */
static void prepare_to_write(const struct heapsim_writer *writer)
{
    if (getpid() != writer->owner)
        fail("cannot write %s: it belongs to the process that opened it", writer->output.path);
    hold_write_signals();
}

static void write_event(void *context, const struct event *event)
{
    struct heapsim_writer *writer = context;
    if (!binary_writer_has_room(writer->binary, event))
        prepare_to_write(writer);
    binary_writer_add(writer->binary, event);
}

static uint32_t find_object(const struct call *call, uint64_t id)
{
    uint32_t object = id ? number_map_get(&call->writer->objects, id) : 0;
    if (id && !object) {
        char cause[64];
        snprintf(cause, sizeof cause, "no object has the ID %#lx", id);
        refuse(call, cause);
    }
    return object;
}

static void give_id(const struct call *call, uint64_t id, uint32_t object)
{
    if (!id)
        refuse(call, "ID 0 means null and cannot name an object");
    number_map_set(&call->writer->objects, id, object);
}

static void add_event(struct call *call)
{
    call->event.object = find_object(call, call->id);
    call->event.target = find_object(call, call->target_id);
    builder_add(&call->writer->builder, &call->event);
}

static void run_action(void *context)
{
    struct call *call = context;
    if (!call->writer->binary)
        refuse(call, "the trace is finished");
    (call->action ? call->action : add_event)(call);
}

static int perform(struct heapsim_writer *writer, const char *name, struct call *call)
{
    if (heapsim_error(writer))
        return -1;
    call->writer = writer;
    call->name = name;
    writer->builder.origin = call;
    writer->calls++;
    return attempt_writes(run_action, call, writer->error) ? 0 : -1;
}

#define PERFORM(...) perform(writer, __func__, &(struct call){__VA_ARGS__})

static void open_trace(void *context)
{
    const struct call *call = context;
    struct heapsim_writer *writer = call->writer;
    writer->owner = getpid();
    writer->builder = (struct trace_builder){.rules = trace_rules_start(),
                                             .consume = write_event,
                                             .context = writer,
                                             .reject = reject_event};
    writer->output = output_open(call->text);
    /* Or a child of fork would flush it again at exit. */
    setvbuf(writer->output.stream, NULL, _IONBF, 0);
    prepare_to_write(writer);
    writer->binary = binary_writer_open(&writer->output);
}

struct heapsim_writer *heapsim_open(const char *path)
{
    struct heapsim_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    /* The host may change its folder before the trace is finished. */
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *whole = g_build_filename(path && *path == '/' ? "/" : folder, path, NULL);
    attempt_writes(open_trace, &(struct call){writer, .text = whole}, writer->error);
    return writer;
}

static void finish_trace(struct call *call)
{
    struct heapsim_writer *writer = call->writer;
    if (!writer->builder.rules.started)
        refuse(call, "the trace holds no events");
    prepare_to_write(writer);
    binary_writer_close(writer->binary);
    writer->binary = NULL;
    output_commit(&writer->output);
    writer->output = (struct output){0};
}

int heapsim_finish(struct heapsim_writer *writer)
{
    return PERFORM(.action = finish_trace);
}

/* A commit that failed has left the stream open: with nothing buffered, closing does not fail. */
static void discard_output(struct heapsim_writer *writer)
{
    if (writer->output.stream)
        fclose(writer->output.stream);
    if (writer->output.staging_path && getpid() == writer->owner)
        unlink(writer->output.staging_path);
    g_free(writer->output.path);
    g_free(writer->output.staging_path);
}

void heapsim_close(struct heapsim_writer *writer)
{
    if (!writer)
        return;
    if (writer->binary)
        binary_writer_abandon(writer->binary);
    discard_output(writer);
    builder_free(&writer->builder);
    number_map_free(&writer->objects);
    array_free(writer->scratch);
    free(writer);
}

const char *heapsim_error(const struct heapsim_writer *writer)
{
    if (!writer)
        return "out of memory";
    return *writer->error ? writer->error : NULL;
}

int heapsim_layout(struct heapsim_writer *writer, uint64_t header_bytes, uint64_t pointer_bytes)
{
    return PERFORM(.event = {EVENT_LAYOUT, .offset = header_bytes, .bytes = pointer_bytes});
}

static void add_note(struct call *call)
{
    if (!call->text || !call->value || !*call->text || strpbrk(call->text, " \t"))
        refuse(call, "a note needs a key of one word, and a value");
    size_t bytes = strlen(call->text) + 1 + strlen(call->value);
    array_reserve(call->writer->scratch, bytes + 1);
    char *note = call->writer->scratch.items;
    snprintf(note, bytes + 1, "%s %s", call->text, call->value);
    call->event = (struct event){EVENT_NOTE, .data = note, .bytes = bytes};
    add_event(call);
}

int heapsim_note(struct heapsim_writer *writer, const char *key, const char *value)
{
    return PERFORM(.action = add_note, .text = key, .value = value);
}

static void add_site(struct call *call)
{
    if (!call->text || !*call->text)
        refuse(call, "a site needs a name");
    call->event.site = builder_site(&call->writer->builder, call->text, strlen(call->text));
}

uint32_t heapsim_site(struct heapsim_writer *writer, const char *name)
{
    struct call call = {.action = add_site, .text = name};
    return perform(writer, __func__, &call) ? 0 : call.event.site;
}

static void add_class(struct call *call)
{
    const struct heapsim_class *layout = call->layout;
    if (!layout || (layout->pointer_count && !layout->pointer_offsets))
        refuse(call, "the class or its offsets are null");
    if (layout->pointer_count > MAX_CLASS_POINTERS)
        refuse(call, "the class exceeds the limit of pointer fields; make them its array");
    size_t bytes = sizeof(struct object_class) + layout->pointer_count * sizeof(uint32_t);
    array_reserve(call->writer->scratch, bytes);
    struct object_class *class = (struct object_class *)call->writer->scratch.items;
    *class = (struct object_class){.zeroed = layout->zeroed != 0,
                                   .alignment = layout->alignment,
                                   .pointer_array =
                                       layout->has_array ? layout->array_offset : NO_POINTER_ARRAY,
                                   .pointer_count = layout->pointer_count};
    for (size_t index = 0; index < layout->pointer_count; index++)
        class->pointer_offsets[index] = layout->pointer_offsets[index];
    call->event = (struct event){EVENT_CLASS, .data = class, .bytes = bytes};
    add_event(call);
}

uint32_t heapsim_declare_class(struct heapsim_writer *writer, const struct heapsim_class *layout)
{
    if (PERFORM(.action = add_class, .layout = layout))
        return 0;
    return writer->builder.rules.class_reaches.count - 1;
}

static void add_allocation(struct call *call)
{
    call->event.target = find_object(call, call->target_id);
    call->event.kind = call->event.target ? EVENT_REALLOC : EVENT_NEW;
    call->event.object = call->writer->builder.rules.clock + 1;
    give_id(call, call->id, call->event.object);
    builder_add(&call->writer->builder, &call->event);
}

int heapsim_new(struct heapsim_writer *writer, uint64_t id, uint64_t bytes, uint32_t site,
                uint32_t class_number)
{
    return PERFORM(.action = add_allocation, .id = id,
                   .event = {.bytes = bytes, .site = site, .class_number = class_number});
}

int heapsim_realloc(struct heapsim_writer *writer, uint64_t id, uint64_t bytes, uint64_t old,
                    uint32_t site)
{
    return PERFORM(.action = add_allocation, .id = id, .target_id = old,
                   .event = {.bytes = bytes, .site = site});
}

int heapsim_free(struct heapsim_writer *writer, uint64_t id)
{
    return PERFORM(.id = id, .event = {EVENT_FREE});
}

static void move_object(struct call *call)
{
    uint32_t object = find_object(call, call->id);
    if (!object)
        refuse(call, "null cannot be moved");
    number_map_remove(&call->writer->objects, call->id);
    give_id(call, call->target_id, object);
}

int heapsim_move(struct heapsim_writer *writer, uint64_t id, uint64_t new_id)
{
    return PERFORM(.action = move_object, .id = id, .target_id = new_id);
}

int heapsim_load(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t bytes)
{
    return PERFORM(.id = id, .event = {EVENT_LOAD, .offset = offset, .bytes = bytes});
}

int heapsim_store(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t bytes)
{
    return PERFORM(.id = id, .event = {EVENT_STORE, .offset = offset, .bytes = bytes});
}

int heapsim_use(struct heapsim_writer *writer, uint64_t id)
{
    return PERFORM(.id = id, .event = {EVENT_USE});
}

int heapsim_link(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t target)
{
    return PERFORM(.id = id, .target_id = target, .event = {EVENT_LINK, .offset = offset});
}

int heapsim_forget(struct heapsim_writer *writer, uint64_t id, uint64_t offset)
{
    return PERFORM(.id = id, .event = {EVENT_FORGET, .offset = offset});
}

int heapsim_root(struct heapsim_writer *writer, uint64_t slot, uint64_t target)
{
    return PERFORM(.target_id = target, .event = {EVENT_ROOT, .number = slot});
}

int heapsim_thread(struct heapsim_writer *writer, uint64_t thread)
{
    return PERFORM(.event = {EVENT_THREAD, .number = thread});
}

int heapsim_work(struct heapsim_writer *writer, uint64_t instructions)
{
    return PERFORM(.event = {EVENT_WORK, .number = instructions});
}

int heapsim_begin(struct heapsim_writer *writer)
{
    return PERFORM(.event = {EVENT_BEGIN});
}

int heapsim_exit(struct heapsim_writer *writer)
{
    return PERFORM(.event = {EVENT_EXIT});
}

int heapsim_wait(struct heapsim_writer *writer, uint64_t nanoseconds)
{
    return PERFORM(.event = {EVENT_WAIT, .number = nanoseconds});
}

int heapsim_trim(struct heapsim_writer *writer, uint64_t pad)
{
    return PERFORM(.event = {EVENT_TRIM, .number = pad});
}

int heapsim_mallopt(struct heapsim_writer *writer, int parameter, int value)
{
    return PERFORM(.event = {EVENT_MALLOPT, .offset = (uint32_t)parameter,
                             .bytes = (uint32_t)value});
}

int heapsim_discard(struct heapsim_writer *writer, uint64_t id, uint64_t offset, uint64_t bytes)
{
    return PERFORM(.id = id, .event = {EVENT_DISCARD, .offset = offset, .bytes = bytes});
}

int heapsim_touch(struct heapsim_writer *writer, uint64_t offset, uint64_t bytes)
{
    return PERFORM(.event = {EVENT_TOUCH, .offset = offset, .bytes = bytes});
}

int heapsim_release(struct heapsim_writer *writer, uint64_t offset, uint64_t bytes)
{
    return PERFORM(.event = {EVENT_RELEASE, .offset = offset, .bytes = bytes});
}

/* For libFuzzer. FUZZ_PARSER names a trace format, "machine" or "cache"; a trace that parses goes
 * on through the oracles and the tape writer.
 *
 * After a refusal, what the parser held is swept up. */
#include "sim/interface/shape.h"
#include "sim/machine/geometry.h"
#include "sim/machine/settings.h"
#include "sim/tape/writer.h"
#include "support/fail.h"
#include "traces/binary_writer.h"
#include "traces/encoding.h"
#include "traces/read.h"
#include "traces/references.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* That takes in zlib's state. Smaller blocks may be in a library's caches, and are left to leak. */
enum { LEAST_SWEPT_BYTES = 6 << 10, MOST_BLOCKS = 256 };

static bool is_parsing;
static const volatile void *blocks[MOST_BLOCKS];

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the tools' own names */
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));

/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */

static void replace_block(const volatile void *old, const volatile void *new)
{
    for (size_t index = 0; is_parsing && index < MOST_BLOCKS; index++) {
        if (blocks[index] == old) {
            blocks[index] = new;
            return;
        }
    }
}

static void note_malloc(const volatile void *block, size_t bytes)
{
    if (bytes >= LEAST_SWEPT_BYTES)
        replace_block(NULL, block);
}

static void note_free(const volatile void *block)
{
    replace_block(block, NULL);
}

/* Checksums would stop nearly every changed binary trace, so most inputs are taken as a block's
 * words, and given a sound frame. */
static void convert(const char *parser, const uint8_t *data, size_t bytes, struct input *input,
                    struct output *binary)
{
    if (!g_str_equal(parser, "binary") || bytes % sizeof(uint64_t)) {
        g_free(convert_trace(choose_trace_format(input, bytes % 2 ? parser : NULL), input, binary));
        return;
    }
    struct binary_writer *writer = binary_writer_open(binary);
    binary_writer_add_block(writer, (const uint64_t *)data,
                            MIN(bytes / sizeof(uint64_t), BLOCK_WORDS));
    binary_writer_close(writer);
}

struct trial {
    const uint8_t *data;
    size_t bytes;
    const char *path;
    struct output *binary, *tape;
};

static void parse(void *context)
{
    const struct trial *trial = context;
    const char *parser = g_getenv("FUZZ_PARSER");
    if (g_str_equal(parser, "machine")) {
        load_machine(trial->path);
        return;
    }
    struct input input = input_open(trial->path);
    if (g_str_equal(parser, "cache")) {
        for (struct reference batch[16]; read_references(&input, batch, G_N_ELEMENTS(batch));)
            continue;
    } else {
        convert(parser, trial->data, trial->bytes, &input, trial->binary);
        fseek(trial->binary->stream, 0, SEEK_SET);
        input_close(&input);
        input = input_attach(dup(fileno(trial->binary->stream)), "the conversion");
        struct tape_draft draft = draft_tape(&input);
        write_tape(&draft, &input, trial->bytes % 3 ? 64 : WORD_BYTES, trial->tape);
    }
    input_close(&input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data,
                           size_t bytes) /* NOLINT(readability-identifier-naming) */
{
    static struct output tape;
    if (!tape.stream) {
        tape = output_open("/dev/null");
        __sanitizer_install_malloc_and_free_hooks(note_malloc, note_free);
    }
    int file = memfd_create("input", 0);
    g_assert(write(file, data, bytes) == (ssize_t)bytes);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    struct output binary = {fdopen(memfd_create("binary", 0), "w+"), "memory"};

    is_parsing = true;
    attempt(parse, &(struct trial){data, bytes, path, &binary, &tape}, (char[ERROR_BYTES]){0});
    fclose(binary.stream);
    is_parsing = false;

    for (size_t index = 0; index < MOST_BLOCKS; index++)
        free((void *)blocks[index]);
    memset((void *)blocks, 0, sizeof blocks);
    close_range(file, UINT_MAX, 0);
    return 0;
}

#include "traces/recorder/native/entry_points.h"

#include "traces/recorder/native/frame_names.h"
#include "traces/recorder/native/function_names.h"

#include <pub_tool_xarray.h>

/* In Valgrind's core library, but not in the headers that it installs. */
extern Int VG_(DebugInfo_syms_howmany)(const DebugInfo *file);
extern void VG_(DebugInfo_syms_getidx)(const DebugInfo *file, Int index, Addr *address, UInt *bytes,
                                       const HChar **name, const HChar ***aliases, Bool *is_code,
                                       Bool *is_indirect, Bool *is_global);

/* A file's names with one of these prefixes count only if it defines PREFIXmalloc and PREFIXfree.
 */
static const struct family {
    const HChar *prefix, *allocator;
} families[] = {{"je_", "jemalloc"},
                {"_rjem_", "jemalloc"},
                {"tc_", "tcmalloc"},
                {"mi_", "mimalloc"},
                {"", "own"}};

struct entry {
    Addr start;
    allocator_function *function;
    const struct family *family;
};

static struct file {
    const DebugInfo *symbols;
    Addr code;
    XArray *entries;
    bool has_malloc[COUNT_OF(families)], has_free[COUNT_OF(families)], has_mallocx;
    struct file *next;
} *files;

static const HChar *allocator = "glibc";

static bool starts_with(const HChar *text, const HChar *prefix)
{
    return VG_STREQN(VG_(strlen)(prefix), text, prefix);
}

static void add_symbol(struct file *file, Addr start, const HChar *symbol)
{
    enum { LONGEST_NAME = 48 };
    const struct family *family = families;
    while (!starts_with(symbol, family->prefix))
        family++;
    HChar name[LONGEST_NAME + 1] = {0};
    VG_(strncpy)(name, symbol + VG_(strlen)(family->prefix), LONGEST_NAME);
    name[VG_(strcspn)(name, "@")] = '\0'; /* a version may follow */
    struct entry entry = {start, function_named(name), family};
    if (!entry.function)
        return;
    VG_(addToXA)(file->entries, &entry);
    file->has_malloc[family - families] |= VG_STREQ(name, "malloc");
    file->has_free[family - families] |= VG_STREQ(name, "free");
    file->has_mallocx |= VG_STREQ(name, "mallocx");
}

static void read_symbols(struct file *file)
{
    for (Int index = 0; index < VG_(DebugInfo_syms_howmany)(file->symbols); index++) {
        Addr start;
        const HChar *name, **aliases;
        Bool is_code;
        VG_(DebugInfo_syms_getidx)(file->symbols, index, &start, NULL, &name, &aliases, &is_code,
                                   NULL, NULL);
        for (; is_code && name; name = aliases ? *aliases++ : NULL)
            add_symbol(file, start, name);
    }
}

static const struct file *file_at(Addr code)
{
    const DebugInfo *symbols = symbols_at(code);
    /* The dynamic loader has a small malloc for the time before the real one is loaded. */
    if (!symbols || starts_with(VG_(DebugInfo_get_soname)(symbols), "ld-linux"))
        return NULL;
    for (const struct file *file = files; file; file = file->next)
        if (file->symbols == symbols && file->code == VG_(DebugInfo_get_text_avma)(symbols))
            return file;
    struct file *file = VG_(malloc)("file", sizeof *file);
    *file = (struct file){symbols, VG_(DebugInfo_get_text_avma)(symbols),
                          VG_(newXA)(VG_(malloc), "entries", VG_(free), sizeof(struct entry)),
                          .next = files};
    read_symbols(file);
    return files = file;
}

static bool defines(const struct file *file, const struct family *family)
{
    return file->has_malloc[family - families] && file->has_free[family - families];
}

static void note_allocator(const struct file *file)
{
    if (starts_with(VG_(DebugInfo_get_soname)(file->symbols), "libc.so"))
        return;
    const struct family *family = families;
    while (!defines(file, family))
        family++;
    allocator = file->has_mallocx ? "jemalloc" : family->allocator;
}

allocator_function *function_at(Addr start)
{
    const struct file *file = file_at(start);
    for (Word index = 0; file && index < VG_(sizeXA)(file->entries); index++) {
        const struct entry *entry = VG_(indexXA)(file->entries, index);
        if (entry->start == start && defines(file, entry->family)) {
            note_allocator(file);
            return entry->function;
        }
    }
    return NULL;
}

bool is_in_malloc_library(Addr code)
{
    const struct file *file = file_at(code);
    const HChar *name = file ? VG_(DebugInfo_get_soname)(file->symbols) : "";
    return starts_with(name, "libjemalloc") || starts_with(name, "libtcmalloc") ||
           starts_with(name, "libmimalloc");
}

const HChar *called_allocator(void)
{
    return allocator;
}

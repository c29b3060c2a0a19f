#include "allocators/real/libraries.h"

#include "allocators/real/launch.h"
#include "allocators/real/playback.h"
#include "allocators/real/settings.h"
#include "support/fail.h"

#include <dlfcn.h>
#include <glib.h>
#include <gnu/libc-version.h>
#include <xxhash.h>

#define DEBIAN_FOLDER "/usr/lib/x86_64-linux-gnu"

static const struct package {
    const char *manager, *file, *name;
} packages[] = {{"glibc", C_LIBRARY, "libc6"},
                {"jemalloc", "libjemalloc.so.2", "libjemalloc2"},
                {"mimalloc", "libmimalloc.so.2", "libmimalloc2.0"},
                {"tcmalloc", "libtcmalloc_minimal.so.4", "libtcmalloc-minimal4"},
                {"boehm", "libgc.so.1", "libgc1"}};

static const struct package *package_of(const struct manager_type *type)
{
    const struct package *package = packages;
    while (!g_str_equal(type->class->name, package->manager))
        package++;
    return package;
}

/* The C library is always the one that this program runs on, as the caller does. */
static char *packaged_path(const char *file)
{
    Dl_info origin;
    if (strcmp(file, C_LIBRARY) == 0 && dladdr(gnu_get_libc_version, &origin))
        return g_canonicalize_filename(origin.dli_fname, NULL);
    const char *chosen = g_getenv("HEAPSIM_LIBRARIES");
    g_autofree char *path =
        g_build_filename(chosen && *chosen ? chosen : DEBIAN_FOLDER, file, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *library_path(const struct manager_type *type)
{
    return type->library ? g_canonicalize_filename(type->library, NULL)
                         : packaged_path(package_of(type)->file);
}

bool is_c_library(const struct manager_type *type)
{
    g_autofree char *path = library_path(type);
    return g_str_has_suffix(path, "/" C_LIBRARY);
}

static char *missing(const struct manager_type *type)
{
    g_autofree char *path = library_path(type);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    if (type->library)
        return g_strdup_printf("%s is not a file; a malloc library is wanted", type->library);
    return g_strdup_printf("%s needs %s; install Debian's package %s", type->name, path,
                           package_of(type)->name);
}

/* The C library is part of every run, as its memset and memcpy are. */
static char *edition(const struct manager_type *type)
{
    char *paths[] = {library_path(type), packaged_path(C_LIBRARY), real_program_path("caller"),
                     real_program_path("watcher")};
    uint64_t hash = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(paths); index++) {
        GError *error = NULL;
        g_autoptr(GMappedFile) file = g_mapped_file_new(paths[index], FALSE, &error);
        if (!file)
            fail("%s: %s", type->name, error->message);
        hash = XXH3_64bits_withSeed(g_mapped_file_get_contents(file),
                                    g_mapped_file_get_length(file), hash);
        g_free(paths[index]);
    }
    return g_strdup_printf("%016lx", hash);
}

#define BOEHM_OPTIONS(X) X(true, "grows", {"no", "yes"}) X(false, "scans", {"pointers", "all"})

static const char *boehm_conflict(struct choices choices)
{
    return chosen_sizing(choices) == SIZING_FIXED
               ? NULL
               : "libgc has only its own policy for sizing the heap";
}

#define REAL .create = create_playback, .missing = missing, .edition = edition

DEFINE_MANAGER(glibc, .name = "glibc", .rank = 250, .kind = ALLOCATOR,
               .summary = "the real malloc of GNU's libc", .options = glibc_options, REAL)

DEFINE_MANAGER(jemalloc, .name = "jemalloc", .rank = 260, .kind = ALLOCATOR,
               .summary = "the real jemalloc", .options = jemalloc_options, REAL)

DEFINE_MANAGER(mimalloc, .name = "mimalloc", .rank = 270, .kind = ALLOCATOR,
               .summary = "the real mimalloc", .options = mimalloc_options, REAL)

DEFINE_MANAGER(tcmalloc, .name = "tcmalloc", .rank = 280, .kind = ALLOCATOR,
               .summary = "the real one of gperftools", .options = tcmalloc_options, REAL)

DEFINE_MANAGER(boehm, .name = "boehm", .rank = 290, .kind = COLLECTOR,
               .summary = "the real libgc, a conservative mark-sweep",
               .options = OPTION_ARRAY(BOEHM_OPTIONS), .conflict = boehm_conflict, REAL)

const struct manager_class library_class = {
    .name = "library", .kind = ALLOCATOR, .summary = "a real malloc library", REAL};

/* Preloaded first in a run that is not measured, it reports whose malloc each program really gets.
 * The loader goes on without a library that it cannot preload, and a program's own malloc wins over
 * any. */
#include "sim/confirm/protocol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Dl_info origin_of(const void *function)
{
    Dl_info origin = {.dli_fname = ""};
    dladdr(function, &origin);
    return origin;
}

/* An executable that only takes malloc's address has an undefined symbol for it, with a stub. */
static bool executable_defines_malloc(void)
{
    void *first = dlsym(RTLD_DEFAULT, "malloc");
    const ElfW(Sym) *symbol = NULL;
    dladdr1(first, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT);
    return first != dlsym(RTLD_NEXT, "malloc") && symbol && symbol->st_shndx != SHN_UNDEF;
}

/* The C++ library's `new` calls malloc; that of a linked allocator does not. */
static bool new_bypasses(const Dl_info *allocator)
{
    void *cxx = dlopen(CXX_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    void *new = dlsym(RTLD_NEXT, "_Znwm");
    return cxx && new != dlsym(cxx, "_Znwm") && origin_of(new).dli_fbase != allocator->dli_fbase;
}

__attribute__((constructor)) static void report(void)
{
    const char *path = getenv(WITNESS_VARIABLE);
    int log = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (log < 0)
        return;
    Dl_info allocator = origin_of(dlsym(RTLD_NEXT, "malloc"));
    struct sighting sighting = {getpid(), new_bypasses(&allocator)};
    snprintf(sighting.program, sizeof sighting.program, "%s", executed_name());
    const char *file = executable_defines_malloc() ? "/proc/self/exe" : allocator.dli_fname;
    if (!realpath(file, sighting.malloc_file) || write(log, &sighting, sizeof sighting) < 0)
        perror("heapsim's witness");
    close(log);
}

#include "traces/recorder/native/function_names.h"

#include <pub_tool_seqmatch.h>

allocator_function *function_named(const HChar *name)
{
    /* The first pattern that matches counts. _Zn and _Zd start C++'s new and delete. */
    static const struct {
        const HChar *patterns[8];
        allocator_function *function;
    } functions[] = {
        {{"malloc_aligned", "new*_aligned*", "_Zn?mSt11align_val_t*"}, serve_malloc_aligned},
        {{"malloc", "malloc_small", "malloc_skip_new_handler", "new", "newarray", "new*_nothrow",
          "_Zn?m", "_Zn?mRKSt9nothrow_t"},
         serve_malloc},
        {{"free", "cfree", "free_size*", "free_aligned*", "*dallocx", "delete*", "_Zd?Pv*"},
         serve_free},
        {{"malloc_usable_size", "usable_size", "malloc_size", "sallocx", "xallocx"},
         serve_usable_size},
        {{"nallocx", "good_size", "malloc_good_size"}, serve_good_size},
        {{"zalloc", "zalloc_small"}, serve_zalloc},
        {{"mallocn", "new_n"}, serve_mallocn},
        {{"calloc"}, serve_calloc},
        {{"memalign", "aligned_alloc"}, serve_memalign},
        {{"posix_memalign"}, serve_posix_memalign},
        {{"zalloc_aligned"}, serve_zalloc_aligned},
        {{"calloc_aligned"}, serve_calloc_aligned},
        {{"valloc"}, serve_valloc},
        {{"pvalloc"}, serve_pvalloc},
        {{"mallocx"}, serve_mallocx},
        {{"realloc", "reallocf"}, serve_realloc},
        {{"reallocarray", "reallocn"}, serve_reallocarray},
        {{"realloc_aligned"}, serve_realloc_aligned},
        {{"rallocx"}, serve_rallocx},
        {{"malloc_trim"}, observe_trim},
        {{"mallopt"}, observe_mallopt},
        {{"mallctl", "mallctlbymib", "mallinfo*", "collect", "option_set", "MallocExtension_*"},
         observe_unreplayed},
        {{"exit", "_exit"}, observe_exit},
    };
    for (SizeT row = 0; row < COUNT_OF(functions); row++)
        for (SizeT index = 0; index < COUNT_OF(functions->patterns); index++)
            if (functions[row].patterns[index] &&
                VG_(string_match)(functions[row].patterns[index], name))
                return functions[row].function;
    return NULL;
}

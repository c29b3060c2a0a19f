#include "traces/recording/programs.h"

#include <elf.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>

enum { DEEPEST_INTERPRETERS = 4 }; /* as in the kernel */

/* Copies the item at `offset`, and returns false if the file ends first. */
static bool read_item(GMappedFile *file, uint64_t offset, void *item, size_t bytes)
{
    size_t length = g_mapped_file_get_length(file);
    if (offset > length || bytes > length - offset)
        return false;
    memcpy(item, g_mapped_file_get_contents(file) + offset, bytes);
    return true;
}

static bool has_loader(GMappedFile *file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    for (size_t index = 0; index < header->e_phnum; index++)
        if (read_item(file, header->e_phoff + index * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_INTERP)
            return true;
    return false;
}

static char *why_symbol_is_refused(const char *name, bool is_imported)
{
    if (g_str_has_prefix(name, "__") && g_regex_match_simple("^__[atml]san_init$", name, 0, 0))
        return g_strdup("it is built with a sanitizer, which cannot run under Valgrind");
    if (is_imported && g_str_has_prefix(name, "mi_") &&
        g_regex_match_simple("^mi_(heap_|.*(expand|re[cz]alloc|new_realloc|_at$|dup|realpath))",
                             name, 0, 0))
        return g_strdup_printf("it calls mimalloc's %s, which other managers do not have", name);
    return NULL;
}

static char *why_symbols_are_refused(GMappedFile *file, const Elf64_Ehdr *header)
{
    Elf64_Shdr table, names;
    for (size_t index = 0; index < header->e_shnum; index++) {
        if (!read_item(file, header->e_shoff + index * sizeof table, &table, sizeof table) ||
            table.sh_type != SHT_DYNSYM ||
            !read_item(file, header->e_shoff + table.sh_link * sizeof names, &names, sizeof names))
            continue;
        Elf64_Sym symbol;
        for (uint64_t at = 0;
             at < table.sh_size && read_item(file, table.sh_offset + at, &symbol, sizeof symbol);
             at += sizeof symbol) {
            char name[48] = "";
            read_item(file, names.sh_offset + symbol.st_name, name, sizeof name - 1);
            char *reason = why_symbol_is_refused(name, symbol.st_shndx == SHN_UNDEF);
            if (reason)
                return reason;
        }
    }
    return NULL;
}

static char *why_binary_is_refused(const char *path)
{
    struct stat status;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || stat(path, &status) != 0)
        return g_strdup("it cannot be read");
    if (status.st_mode & (S_ISUID | S_ISGID))
        return g_strdup("it is set-user-ID or set-group-ID, which Valgrind cannot run");
    Elf64_Ehdr header;
    if (!read_item(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL; /* the shell runs it */
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return g_strdup("it is not an x86-64 program");
    if (!has_loader(file, &header))
        return g_strdup("it is linked statically");
    return why_symbols_are_refused(file, &header);
}

char *interpreter_of(const char *path)
{
    char interpreter[256];
    FILE *file = fopen(path, "re");
    bool is_script = file && fscanf(file, "#!%255s", interpreter) == 1;
    if (file)
        fclose(file);
    return is_script ? g_strdup(interpreter) : NULL;
}

static char *judge(const char *path, int depth)
{
    g_autofree char *interpreter = depth ? interpreter_of(path) : NULL;
    if (!interpreter)
        return why_binary_is_refused(path);
    g_autofree char *reason = judge(interpreter, depth - 1);
    return reason ? g_strdup_printf("it is a script for %s, and of that program: %s", interpreter,
                                    reason)
                  : NULL;
}

char *why_unrecordable(const char *path)
{
    return judge(path, DEEPEST_INTERPRETERS);
}

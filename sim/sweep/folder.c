#include "sim/sweep/folder.h"

#include "support/fail.h"
#include "support/json.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* scripts/report puts the mark in a figure's metadata. It ends a page with a line that has the seal
 * and the checksum of all before it. Releases up to 0.3.0 wrote neither. */
#define FIGURE_MARK "Drawn by heapsim report"
#define PAGE_SEAL "<!-- heapsim report, SHA-256 "

const char *const table_names[TABLES] = {"results.csv",     "paging.csv", "pauses.csv",
                                         "utilisation.csv", "memory.csv", "sweep.json"};

static const char *const table_openings[MANIFEST] = {"trace,manager,oracle,kind,status,machine,",
                                                     PAGING_HEADER, PAUSES_HEADER,
                                                     UTILISATION_HEADER, MEMORY_HEADER};

static const struct page {
    const char *name, *before_checksum, *after_checksum;
    const char *heading, *before_link, *after_link; /* of an unsealed one, if there ever was any */
} pages[] = {
    {"answer.json", "  \"heapsim_sha256\": \"", "\"\n}\n"},
    {"report.md", PAGE_SEAL, " -->\n", "# Time against memory\n\nSimulated by heapsim ", "](",
     ".png)"},
    {"report.html", PAGE_SEAL, " -->\n", ">Time against memory</h1>\n<p>Simulated by heapsim ",
     "<a href=\"", ".png\">"},
};

/* Every figure that a report may have, as a PNG and as a PDF. */
static const char *const figure_stems[] = {"answer-native",
                                           "answer-java",
                                           "answer-untimed",
                                           "time-footprint",
                                           "time-footprint-programs",
                                           "time-heap",
                                           "time-heap-programs",
                                           "cycles",
                                           "causes",
                                           "memory",
                                           "footprint",
                                           "pauses",
                                           "utilisation",
                                           "paging",
                                           "held",
                                           "delay-footprint",
                                           "delay-time"};

enum author { NOBODY, HEAPSIM, EDITOR, STRANGER };

typedef void file_visitor(const char *folder, const char *name, enum author author, void *context);

/* Empty unless it is a regular file that can be read. */
static GBytes *content_of(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

/* Where the text first occurs, or -1. */
static ptrdiff_t find_text(GBytes *content, const char *text)
{
    gsize bytes;
    const char *start = g_bytes_get_data(content, &bytes);
    const char *found = bytes ? memmem(start, bytes, text, strlen(text)) : NULL;
    return found ? found - start : -1;
}

/* Of a name whose content is not heapsim's. A link to nothing is somebody's too. */
static enum author other_author(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    return lstat(path, &status) == 0 ? STRANGER : NOBODY;
}

static bool is_unsealed_page(GBytes *content, const struct page *page)
{
    return page->heading && find_text(content, page->heading) >= 0 &&
           find_text(content, page->before_checksum) < 0;
}

static enum author page_author(const char *folder, const struct page *page)
{
    g_autoptr(GBytes) content = content_of(folder, page->name);
    ptrdiff_t sealed = find_text(content, page->before_checksum);
    if (sealed < 0)
        return is_unsealed_page(content, page) ? HEAPSIM : other_author(folder, page->name);
    gsize bytes;
    const guchar *start = g_bytes_get_data(content, &bytes);
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, start, sealed);
    g_autofree char *seal =
        g_strconcat(page->before_checksum, checksum, page->after_checksum, NULL);
    return find_text(content, seal) == sealed && sealed + strlen(seal) == bytes ? HEAPSIM : EDITOR;
}

static bool is_in_unsealed_report(const char *folder, const char *stem)
{
    for (const struct page *page = pages; page < pages + G_N_ELEMENTS(pages); page++) {
        g_autoptr(GBytes) content = content_of(folder, page->name);
        g_autofree char *link = g_strconcat(page->before_link, stem, page->after_link, NULL);
        if (is_unsealed_page(content, page) && find_text(content, link) >= 0)
            return true;
    }
    return false;
}

/* A figure of an earlier release is known by its page. Its PDFs, unlike matplotlib's usual ones,
 * have no date. */
static enum author figure_author(const char *folder, const char *stem, const char *name)
{
    g_autoptr(GBytes) content = content_of(folder, name);
    bool is_ours = find_text(content, FIGURE_MARK) >= 0 ||
                   (find_text(content, "Matplotlib") >= 0 &&
                    find_text(content, "/CreationDate") < 0 && is_in_unsealed_report(folder, stem));
    return is_ours ? HEAPSIM : other_author(folder, name);
}

/* The figures come before the pages that may vouch for them. */
static void visit_report(const char *folder, file_visitor *visit, void *context)
{
    for (size_t index = 0; index < G_N_ELEMENTS(figure_stems); index++) {
        for (const char *const *ending = (const char *[]){".png", ".pdf", NULL}; *ending;
             ending++) {
            g_autofree char *name = g_strconcat(figure_stems[index], *ending, NULL);
            visit(folder, name, figure_author(folder, figure_stems[index], name), context);
        }
    }
    for (const struct page *page = pages; page < pages + G_N_ELEMENTS(pages); page++)
        visit(folder, page->name, page_author(folder, page), context);
}

static void require_ours(const char *folder, const char *name, enum author author, void *unused)
{
    (void)unused;
    if (author == EDITOR || author == STRANGER)
        fail_usage("%s %s, and would be lost; rename it, or use another folder",
                   g_build_filename(folder, name, NULL),
                   author == EDITOR ? "has changed since heapsim wrote it"
                                    : "is not a file that heapsim wrote");
}

static void list_if_ours(const char *folder, const char *name, enum author author, void *names)
{
    (void)folder;
    if (author == HEAPSIM)
        g_ptr_array_add(names, g_strdup(name));
}

void refuse_foreign_report(const char *folder)
{
    visit_report(folder, require_ours, NULL);
}

GPtrArray *report_files(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    visit_report(folder, list_if_ours, names);
    return names;
}

/* Null unless it is a sweep's, of any format. */
static json_t *load_manifest(const char *folder)
{
    g_autoptr(GBytes) content = content_of(folder, table_names[MANIFEST]);
    json_auto_t *manifest =
        json_loadb(g_bytes_get_data(content, NULL), g_bytes_get_size(content), 0, NULL);
    bool is_ours = json_unpack_ex(manifest, NULL, JSON_VALIDATE_ONLY, "{sisss{sF}s[]}", "format",
                                  "version", "machine", "clock_hz", "traces") == 0;
    return is_ours ? json_incref(manifest) : NULL;
}

void require_swept(const char *folder, const char *checksum, const char *name)
{
    json_auto_t *manifest = load_manifest(folder);
    const json_t *traces = json_object_get(manifest, "traces");
    for (size_t index = 0; index < json_array_size(traces); index++) {
        const json_t *swept = json_object_get(json_array_get(traces, index), "checksum");
        if (g_strcmp0(json_string_value(swept), checksum) == 0)
            return;
    }
    fail_usage("%s holds no study or sweep of %s", folder, name);
}

/* `checksums` may be null: formats 1 and 2 have none, and a kill can leave no manifest. */
static enum author table_author(const char *folder, enum table table, const json_t *checksums)
{
    g_autoptr(GBytes) content = content_of(folder, table_names[table]);
    if (find_text(content, table_openings[table]) != 0)
        return other_author(folder, table_names[table]);
    const char *written = json_string_value(json_object_get(checksums, table_names[table]));
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
    return !written || g_str_equal(written, checksum) ? HEAPSIM : EDITOR;
}

/* Unless the folder is held, another sweep may be replacing the tables, and their checksums with
 * them. */
static void require_our_tables(const char *folder, bool is_held)
{
    json_auto_t *manifest = load_manifest(folder);
    const json_t *checksums = is_held ? json_object_get(manifest, "checksums") : NULL;
    for (enum table table = 0; table < MANIFEST; table++)
        require_ours(folder, table_names[table], table_author(folder, table, checksums), NULL);
    if (!manifest && is_held)
        require_ours(folder, table_names[MANIFEST], other_author(folder, table_names[MANIFEST]),
                     NULL);
    for (const struct page *page = pages; page < pages + G_N_ELEMENTS(pages); page++)
        if (page_author(folder, page) == EDITOR)
            require_ours(folder, page->name, EDITOR, NULL);
}

void refuse_as_table(const char *folder, const char *input_path)
{
    for (enum table table = 0; table < TABLES; table++) {
        g_autofree char *path = g_build_filename(folder, table_names[table], NULL);
        refuse_same_file(path, input_path);
    }
}

static int open_folder(const char *folder)
{
    return open(folder, O_RDONLY | O_DIRECTORY);
}

/* It does not wait for the folder, which a recording may hold for hours. What it then cannot judge,
 * replace_tables does. */
void refuse_foreign_tables(const char *folder)
{
    int lock = open_folder(folder);
    if (lock < 0)
        return;
    require_our_tables(folder, flock(lock, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK);
    close(lock);
}

int lock_folder(const char *folder)
{
    int lock = open_folder(folder);
    if (lock < 0)
        fail("cannot open the folder %s: %s", folder, g_strerror(errno));
    flock(lock, LOCK_EX);
    return lock;
}

char *table_checksum(struct output *table)
{
    output_flush(table);
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fileno(table->stream), FALSE, &error);
    if (!file)
        fail("cannot read %s back: %s", table->path, error->message);
    g_autoptr(GBytes) content = g_mapped_file_get_bytes(file);
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
}

void replace_tables(const char *folder, struct output tables[TABLES])
{
    int lock = lock_folder(folder);
    require_our_tables(folder, true);
    g_autoptr(GPtrArray) report = report_files(folder);
    for (guint index = 0; index < report->len; index++)
        if (unlinkat(lock, report->pdata[index], 0) != 0)
            fail("cannot remove the last sweep's %s from %s: %s", (char *)report->pdata[index],
                 folder, g_strerror(errno));
    output_commit_together(tables, TABLES);
    close(lock);
}

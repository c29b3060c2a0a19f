#include "sim/commands/death_table.h"

#include "sim/survey/classes.h"
#include "sim/survey/lives.h"
#include "sim/survey/site_table.h"
#include "support/csv.h"
#include "support/fail.h"
#include "support/printer.h"
#include "traces/binary_scan.h"
#include "traces/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum column { SITE, CLASS, THREAD, COLUMNS };

static const char *const column_names[COLUMNS] = {"site", "class", "thread"};

unsigned parse_columns(const char *text)
{
    unsigned columns = 0;
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    for (char **name = names; *name; name++) {
        enum column column = 0;
        while (column < COLUMNS && !g_str_equal(g_strstrip(*name), column_names[column]))
            column++;
        if (column == COLUMNS)
            fail_usage("--columns takes site, class and thread, not '%s'", *name);
        columns |= 1U << column;
    }
    return columns;
}

/* Rows go by birth, and objects die in any order, so their deaths wait in a mapped file. */
struct death_table {
    struct life_watcher watcher;
    uint32_t (*deaths)[ORACLE_COUNT]; /* by object; 0 for never */
    uint32_t *objects;                /* by slot */
    unsigned void_oracles, columns;
    struct site_table sites;
    struct class_table classes;
    uint64_t thread;
    uint32_t printed;
};

static void note_birth(struct life_watcher *watcher, const struct birth *birth,
                       const struct event *event)
{
    (void)event;
    ((struct death_table *)watcher)->objects[birth->slot] = watcher->now.clock;
}

static void note_death(struct life_watcher *watcher, uint32_t slot, enum oracle oracle)
{
    struct death_table *table = (struct death_table *)watcher;
    table->deaths[table->objects[slot]][oracle] = watcher->now.clock;
}

static void print_row(struct death_table *table, const struct event *event)
{
    const uint32_t *deaths = table->deaths[++table->printed];
    print_number(0, table->printed);
    print_number(',', event->bytes);
    for (enum oracle oracle = 0; oracle < ORACLE_COUNT; oracle++) {
        print_letter(',');
        if (!(table->void_oracles >> oracle & 1) && deaths[oracle])
            print_number(0, deaths[oracle]);
    }
    if (table->columns >> SITE & 1) {
        print_letter(',');
        write_csv_text(stdout, table->sites.names->pdata[table->sites.merged[event->site]]);
    }
    if (table->columns >> CLASS & 1) {
        print_letter(',');
        write_csv_text(stdout, table->classes.names->pdata[class_of(&table->classes, event)]);
    }
    if (table->columns >> THREAD & 1)
        print_number(',', table->thread);
    print_letter('\n');
}

static void print_event(void *context, const struct event *event)
{
    struct death_table *table = context;
    if (event->kind == EVENT_NEW || event->kind == EVENT_REALLOC)
        print_row(table, event);
    else if (event->kind == EVENT_CLASS)
        declare_class(&table->classes, event->data);
    else if (event->kind == EVENT_THREAD)
        table->thread = event->number;
}

void print_death_times(const struct tape *tape, unsigned void_oracles, unsigned columns)
{
    if (notes_lack(tape->notes, "addresses"))
        fprintf(stderr, "heapsim: %s lacks addresses, so each block's death is a guess\n",
                tape->name);
    struct death_table table = {.watcher = {.born = note_birth, .died = note_death},
                                .objects = g_new0(uint32_t, tape->summary->slots),
                                .void_oracles = void_oracles,
                                .columns = columns,
                                .sites = site_table_read(tape)};
    table.classes = class_table_start(tape, &table.sites);
    size_t bytes = ((size_t)tape->summary->totals.objects + 1) * sizeof *table.deaths;
    struct output scratch = output_open_scratch();
    if ((errno = posix_fallocate(fileno(scratch.stream), 0, (off_t)bytes)) ||
        (table.deaths = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                             fileno(scratch.stream), 0)) == MAP_FAILED)
        fail("cannot keep the deaths in %s: %s", scratch.path, g_strerror(errno));
    follow_lives(tape, &table.watcher);

    print_text("born,bytes,live,reach,program");
    for (enum column column = 0; column < COLUMNS; column++)
        if (columns >> column & 1)
            printf(",%s", column_names[column]);
    print_letter('\n');
    struct input input = trace_file_as_binary(tape->trace);
    scan_binary_trace(&input, NULL, print_event, &table);
    input_close(&input);
    munmap(table.deaths, bytes);
    output_discard(&scratch);
    g_free(table.objects);
    class_table_free(&table.classes);
    site_table_free(&table.sites);
}

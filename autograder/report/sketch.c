#include "report/sketch.h"

#include "report/labels.h"

#include <string.h>

enum { WIDTH = 80, LONGEST_LABEL = 16, MAX_RACES_LISTED = 4 };

static const char FILLS[ITEM_KIND_COUNT] = {
    [ITEM_KERNEL] = '#', [ITEM_UPLOAD] = '>',   [ITEM_DOWNLOAD] = '<',  [ITEM_COPY] = '=',
    [ITEM_MEMSET] = '0', [ITEM_CALLBACK] = '@', [ITEM_HOST_WAIT] = '.', [ITEM_MOMENT] = '*'};

typedef struct {
    Page *page;
    const Timeline *timeline;
    int label_width;
    int columns;
    bool uses[ITEM_KIND_COUNT];
} Sketch;

static int column_of(const Sketch *sketch, uint64_t ns)
{
    return (int)((double)ns / (double)MAX(sketch->timeline->end_ns, 1) * sketch->columns + 0.5);
}

// A bar is its fill, with an edge and its name if there is room for them.
static void draw_bar(const TimelineItem *item, char *cells, int width)
{
    memset(cells, FILLS[item->kind], width);
    int length = (int)strcspn(item->name, " ");
    if (width > 1)
        cells[0] = '|';
    if ((item->kind == ITEM_KERNEL || item->kind == ITEM_HOST_WAIT) && length + 2 <= width &&
        g_str_is_ascii(item->name))
        memcpy(cells + 1, item->name, length);
}

// Bars of one column are drawn last, so that none is hidden under a long neighbour.
static void draw_row(Sketch *sketch, guint row, char *cells, char *marks)
{
    for (int pass = 0; pass < 2; pass++) {
        FOR_EACH (const TimelineItem, item, sketch->timeline->items) {
            int start = MIN(column_of(sketch, item->start_ns), sketch->columns - 1);
            int width = MAX(column_of(sketch, item->end_ns) - start, 1);
            bool is_idle_wait = item->kind == ITEM_HOST_WAIT && width == 1 && cells[start] != ' ';
            if (item->row != row || (width == 1) != pass || is_idle_wait)
                continue;
            draw_bar(item, cells + start, width);
            sketch->uses[item->kind] = true;
            if (item->is_racing)
                memset(marks + start, '^', width);
        }
    }
}

static void put_row(Sketch *sketch, guint row)
{
    g_autofree char *cells = g_strnfill(sketch->columns, ' '), *marks = g_strdup(cells);
    draw_row(sketch, row, cells, marks);
    // The end of a name, such as an index, is what tells streams apart.
    g_autofree char *name = g_str_to_ascii(timeline_row(sketch->timeline, row)->name, "C");
    int excess = (int)strlen(name) - sketch->label_width;
    put(sketch->page, NULL, "  %s%-*s %s\n", excess > 0 ? "~" : "", sketch->label_width - (excess > 0),
        name + (excess > 0 ? excess + 1 : 0), g_strchomp(cells));
    if (g_strchomp(marks)[0] != '\0') {
        put(sketch->page, RED, "  %*s %s", sketch->label_width, "", marks);
        put(sketch->page, NULL, "\n");
    }
}

static void put_rows(Sketch *sketch, guint max_rows)
{
    const Timeline *timeline = sketch->timeline;
    guint hidden = 0;
    for (guint row = 0, on_host = 0; row < timeline->rows->len; row++) {
        int device = timeline_row(timeline, row)->device;
        if ((device == ON_HOST ? on_host++ : row) >= max_rows) {
            hidden++;
            continue;
        }
        if (row == 0 || device != timeline_row(timeline, row - 1)->device) {
            g_autofree char *heading = device_text(device);
            put(sketch->page, NULL, "%s\n", heading);
        }
        put_row(sketch, row);
    }
    g_autofree char *end = duration_text(timeline->end_ns, "us");
    put(sketch->page, FAINT, "  %*s 0%*s", sketch->label_width, "", sketch->columns - 1, end);
    put(sketch->page, NULL, "\n");
    if (hidden > 0)
        put(sketch->page, NULL, "%u more rows are not shown; --html has them all.\n", hidden);
}

static void put_legend(const Sketch *sketch)
{
    g_autoptr(GString) legend = g_string_new(NULL);
    for (ItemKind kind = 0; kind <= ITEM_KIND_COUNT; kind++) {
        if (kind == ITEM_KIND_COUNT ? !timeline_has_race(sketch->timeline) : !sketch->uses[kind])
            continue;
        g_autofree char *entry = kind == ITEM_KIND_COUNT
                                     ? g_strdup("^ racing")
                                     : g_strdup_printf("%c %s", FILLS[kind], item_kind_name(kind));
        const char *line = strrchr(legend->str, '\n');
        bool is_full = strlen(line != NULL ? line : legend->str) + strlen(entry) + 2 >
                       (size_t)(WIDTH - sketch->page->indent);
        g_string_append_printf(legend, "%s%s", legend->len == 0 ? "" : is_full ? "\n" : "  ", entry);
    }
    put_wrapped(sketch->page, WIDTH, NULL, "", legend->str);
}

static void put_missing_arrows(const Sketch *sketch)
{
    const Timeline *timeline = sketch->timeline;
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < timeline->arrows->len && g_hash_table_size(told) < MAX_RACES_LISTED; i++) {
        const TimelineArrow *arrow = timeline_arrow(timeline, i);
        if (arrow->kind != ARROW_MISSING || !g_hash_table_add(told, (gpointer)arrow->why))
            continue;
        const TimelineItem *from = timeline_item(timeline, arrow->from),
                           *to = timeline_item(timeline, arrow->to);
        g_autofree char *first = item_text(from), *second = item_text(to),
                        *text = g_strdup_printf("nothing makes %s wait for %s", second, first);
        put_wrapped(sketch->page, WIDTH, RED, "^ ", text);
    }
}

void put_sketch(Page *page, const Timeline *timeline, guint max_rows)
{
    Sketch sketch = {page, timeline};
    FOR_EACH (const TimelineRow, row, timeline->rows)
        sketch.label_width = CLAMP((int)strlen(row->name), sketch.label_width, LONGEST_LABEL);
    sketch.columns = WIDTH - page->indent - sketch.label_width - (int)strlen("   ");
    g_autofree char *caption = timeline_caption(timeline);
    put_wrapped(page, WIDTH, NULL, "", caption);
    put_rows(&sketch, max_rows);
    put_legend(&sketch);
    put_missing_arrows(&sketch);
}

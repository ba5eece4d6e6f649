// Timelines as one picture, with text large enough for a slide.
#include "report/files.h"
#include "report/labels.h"
#include "report/markup.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 1168,
    MARGIN = 10,
    FONT = 24,
    ROWS_HEIGHT = 370, // of all rows together, where that leaves each a sensible one
    BAR_HEIGHT = 38,
    THINNEST_BAR = 5,
    MAX_ARROWS = 200,
    MAX_ROWS = 200,
    LONGEST_LABEL = 20,
};

#define INK "#1f2328"
#define GREY "#57606a"
#define ALARM "#c4161c"
#define LETTER_WIDTH 0.54 // of the font's size, on average

typedef struct {
    GString *svg;
    const Timeline *timeline;
    double top;
    double left;
    double row_height;
    double font;
} Picture;

static double x_of(const Picture *picture, uint64_t ns)
{
    double room = WIDTH - MARGIN - THINNEST_BAR - picture->left;
    return picture->left + room * (double)ns / (double)MAX(picture->timeline->end_ns, 1);
}

static double y_of(const Picture *picture, guint row) // of its middle
{
    return picture->top + (row + 0.5) * picture->row_height;
}

static double bar_height(const Picture *picture)
{
    return MIN(picture->row_height * 0.7, BAR_HEIGHT);
}

static double text_width(const char *text, double font)
{
    return (double)strlen(text) * font * LETTER_WIDTH;
}

static void add_text(const Picture *picture, double x, double middle, double font, const char *anchor,
                     const char *colour, const char *text)
{
    markup_add(picture->svg,
               "<text x='%.1f' y='%.1f' font-size='%.0f' text-anchor='%s' fill='%s'>%s</text>\n", x,
               middle + font * 0.35, font, anchor, colour, text);
}

static char *row_label(const Timeline *timeline, guint index)
{
    const TimelineRow *row = timeline_row(timeline, index);
    bool has_several_devices = false;
    FOR_EACH (const TimelineRow, other, timeline->rows)
        has_several_devices |= other->device > 0;
    g_autofree char *name = g_str_to_ascii(row->name, "C");
    return has_several_devices && row->device != ON_HOST
               ? g_strdup_printf("GPU %d: %.*s", row->device, LONGEST_LABEL, name)
               : g_strndup(name, LONGEST_LABEL);
}

static void add_rows(Picture *picture, guint count)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (guint row = 0; row < count; row++) {
        g_ptr_array_add(labels, row_label(picture->timeline, row));
        picture->left = MAX(picture->left, 3 * MARGIN + text_width(labels->pdata[row], picture->font));
    }
    for (guint row = 0; row < count; row++) {
        if (row % 2 == 0)
            markup_add(picture->svg, "<rect y='%.1f' width='%d' height='%.1f' fill='#f3f5f7'/>\n",
                       picture->top + row * picture->row_height, WIDTH, picture->row_height);
        add_text(picture, MARGIN, y_of(picture, row), picture->font, "start", INK, labels->pdata[row]);
    }
}

// Ticks come at 1, 2 or 5 times a power of ten.
static void add_axis(const Picture *picture, double bottom)
{
    double rough_ns = MAX((double)picture->timeline->end_ns / 6, 1), power = pow(10, floor(log10(rough_ns)));
    uint64_t step_ns = (uint64_t)(power * (rough_ns > 5 * power ? 10 : rough_ns > 2 * power ? 5 : 2));
    for (uint64_t tick = 0; tick <= picture->timeline->end_ns / step_ns; tick++) {
        g_autofree char *label = tick == 0 ? g_strdup("0") : duration_text(tick * step_ns, "µs");
        double x = x_of(picture, tick * step_ns);
        markup_add(picture->svg, "<path d='M%.1f %.1fV%.1f' stroke='#d0d7de'/>\n", x, picture->top,
                   bottom + 6);
        add_text(picture, MIN(x, WIDTH - text_width(label, FONT) / 2), bottom + FONT, FONT - 2, "middle",
                 GREY, label);
    }
}

static void add_box(const Picture *picture, double x, double middle, double width, double height,
                    ItemKind kind, bool is_racing)
{
    markup_add(picture->svg,
               "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' rx='3' fill='%s' stroke='%s' "
               "stroke-width='%d'/>\n",
               x, middle - height / 2, width, height, item_colour(kind), is_racing ? ALARM : GREY,
               is_racing ? 4 : 1);
}

static void add_bar(const Picture *picture, const TimelineItem *item)
{
    double x = x_of(picture, item->start_ns), width = MAX(x_of(picture, item->end_ns) - x, THINNEST_BAR);
    add_box(picture, x, y_of(picture, item->row), width, bar_height(picture), item->kind, item->is_racing);
    g_autofree char *name =
        g_strndup(item->name, text_width(item->name, picture->font) < width ? strlen(item->name)
                              : item->kind == ITEM_MOMENT                   ? 0
                                                                            : strcspn(item->name, " "));
    double font = MIN(picture->font, (width - 6) / text_width(name, 1));
    if (name[0] != '\0' && font >= picture->font * 0.7)
        add_text(picture, x + width / 2, y_of(picture, item->row), font, "middle", INK, name);
}

static void add_arrow(const Picture *picture, const TimelineArrow *arrow)
{
    const TimelineItem *from = timeline_item(picture->timeline, arrow->from),
                       *to = timeline_item(picture->timeline, arrow->to);
    bool is_missing = arrow->kind == ARROW_MISSING;
    double inset = bar_height(picture) * (from->row < to->row ? 0.5 : -0.5);
    // A missing arrow joins the two middles. From end to start it could be too short to see.
    uint64_t from_ns = is_missing ? (from->start_ns + from->end_ns) / 2 : from->end_ns;
    uint64_t to_ns = is_missing ? (to->start_ns + to->end_ns) / 2 : to->start_ns;
    markup_add(picture->svg,
               "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='%d' stroke-dasharray='%s' "
               "marker-end='url(#%s)'/>\n",
               x_of(picture, from_ns), y_of(picture, from->row) + inset, x_of(picture, to_ns),
               y_of(picture, to->row) - inset, is_missing ? ALARM : INK, is_missing ? 3 : 2,
               is_missing ? "9 6" : "none", is_missing ? "missing" : "order");
}

// The host's waits show as bars, and need no arrows.
static void add_arrows(const Picture *picture, ArrowKind kind)
{
    const Timeline *timeline = picture->timeline;
    g_autoptr(GPtrArray) arrows = g_ptr_array_new();
    FOR_EACH (const TimelineArrow, arrow, timeline->arrows) {
        guint from = timeline_item(timeline, arrow->from)->row, to = timeline_item(timeline, arrow->to)->row;
        bool is_hosts =
            timeline_row(timeline, from)->device == ON_HOST || timeline_row(timeline, to)->device == ON_HOST;
        if (arrow->kind == kind && MAX(from, to) < MAX_ROWS && (kind == ARROW_MISSING || !is_hosts))
            g_ptr_array_add(arrows, (gpointer)arrow);
    }
    for (guint i = 0;
         i < MIN(arrows->len, MAX_ARROWS) && (kind == ARROW_MISSING || arrows->len <= MAX_ARROWS); i++)
        add_arrow(picture, arrows->pdata[i]);
}

static void add_legend(const Picture *picture, double middle)
{
    enum { SMALL = FONT - 4 };
    const Timeline *timeline = picture->timeline;
    bool uses[ITEM_KIND_COUNT + 1] = {[ITEM_KIND_COUNT] = timeline_has_race(timeline)};
    FOR_EACH (const TimelineItem, item, timeline->items)
        uses[item->kind] = true;
    double x = MARGIN;
    for (ItemKind kind = 0; kind <= ITEM_KIND_COUNT; kind++) {
        if (!uses[kind])
            continue;
        bool is_race = kind == ITEM_KIND_COUNT;
        const char *name = is_race ? "race" : item_kind_name(kind);
        add_box(picture, x, middle, SMALL, SMALL, is_race ? ITEM_HOST_WAIT : kind, is_race);
        add_text(picture, x + SMALL + 6, middle, SMALL, "start", GREY, name);
        x += 2 * SMALL + text_width(name, SMALL);
    }
    bool is_crowded = x + text_width(timeline->basis, SMALL) > WIDTH - MARGIN;
    add_text(picture, WIDTH - MARGIN, middle, SMALL, "end", GREY,
             !is_crowded             ? timeline->basis
             : timeline->is_measured ? "Measured"
                                     : "Modelled");
}

// Returns where it ends.
static double add_timeline(GString *svg, const Timeline *timeline, double top)
{
    guint rows = MIN(timeline->rows->len, MAX_ROWS);
    double row_height = CLAMP((double)ROWS_HEIGHT / rows, 22, 84);
    Picture picture = {svg, timeline, top, .row_height = row_height, .font = MIN(FONT, row_height * 0.64)};
    if (timeline->exercise != 0) {
        g_autofree char *title = g_strdup_printf("Exercise %u, %s", timeline->exercise, timeline->scenario);
        add_text(&picture, MARGIN, top + FONT / 2.0, FONT, "start", INK, title);
        picture.top += FONT * 1.5;
    }
    double bottom = picture.top + rows * row_height;
    add_rows(&picture, rows);
    add_axis(&picture, bottom);
    for (int pass = 0; pass < 2; pass++) // thin bars and racing ones go on top
        FOR_EACH (const TimelineItem, item, timeline->items) {
            bool is_thin = x_of(&picture, item->end_ns) - x_of(&picture, item->start_ns) < THINNEST_BAR;
            if (item->row < rows && (item->is_racing || (is_thin && item->kind != ITEM_HOST_WAIT)) == pass)
                add_bar(&picture, item);
        }
    add_arrows(&picture, ARROW_PROMISED);
    add_arrows(&picture, ARROW_MISSING);
    add_legend(&picture, bottom + 2.5 * FONT);
    return bottom + 3.3 * FONT;
}

char *svg_report(const Result *result)
{
    g_autoptr(GString) body = g_string_new(NULL);
    double height = 4;
    FOR_EACH_POINTER (const Timeline, timeline, result->timelines)
        if (timeline == result_timeline(result, timeline->exercise))
            height = add_timeline(body, timeline, height + (body->len > 0 ? FONT : 0));
    GString *svg = g_string_new(NULL);
    markup_add(svg,
               "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%.0f' viewBox='0 0 %d %.0f' "
               "font-family='Arial, Liberation Sans, sans-serif'>\n<rect width='100%%' height='100%%' "
               "fill='white'/>\n",
               WIDTH, height, WIDTH, height);
    for (int is_missing = 0; is_missing < 2; is_missing++)
        markup_add(svg,
                   "<marker id='%s' viewBox='0 0 10 10' refX='9' refY='5' markerWidth='5' markerHeight='5' "
                   "orient='auto'><path d='M0 0L10 5L0 10z' fill='%s'/></marker>\n",
                   is_missing ? "missing" : "order", is_missing ? ALARM : INK);
    g_string_append_printf(svg, "%s</svg>\n", body->str);
    return g_string_free(svg, FALSE);
}

// Timelines in Chrome's trace format, which ui.perfetto.dev opens: a process for each device of each
// timeline, a thread for each row, and a flow for each arrow.
#include "report/files.h"
#include "report/json_text.h"
#include "report/labels.h"

enum { SHORTEST_NS = 3 }; // each end of a flow must lie strictly inside a slice

typedef struct {
    uint64_t start_ns;
    uint64_t end_ns;
} Slice;

typedef struct {
    json_t *events;
    const Timeline *timeline;
    int *process_of; // by row
    Slice *slices;   // by item
    int processes;
    json_int_t rows_before; // in earlier timelines
    json_int_t flows;
} Export;

static json_t *add_event(Export *export, const char *phase, guint row, const char *name)
{
    json_t *event = json_pack("{ss so si sI}", "ph", phase, "name", text_or_null(name), "pid",
                              export->process_of[row], "tid", export->rows_before + row + 1);
    json_array_append_new(export->events, event);
    return event;
}

static void add_label(Export *export, const char *what, guint row, const char *label)
{
    json_object_set_new(add_event(export, "M", row, what), "args",
                        json_pack("{so}", "name", text_or_null(label)));
}

static void add_tracks(Export *export)
{
    const Timeline *timeline = export->timeline;
    g_autofree char *title =
        timeline->exercise == 0
            ? g_strdup("")
            : g_strdup_printf("Exercise %u, %s: ", timeline->exercise, timeline->scenario);
    for (guint row = 0; row < timeline->rows->len; row++) {
        int device = timeline_row(timeline, row)->device;
        bool is_new = row == 0 || device != timeline_row(timeline, row - 1)->device;
        export->process_of[row] = export->processes += is_new;
        g_autofree char *where = device_text(device),
                        *name = g_strdup_printf("%s%s (%s)", title, where, timeline->basis);
        if (is_new)
            add_label(export, "process_name", row, name);
        add_label(export, "thread_name", row, timeline_row(timeline, row)->name);
    }
}

static gint compare_starts(gconstpointer a, gconstpointer b)
{
    uint64_t left = (*(TimelineItem *const *)a)->start_ns, right = (*(TimelineItem *const *)b)->start_ns;
    return (left > right) - (left < right);
}

// Slices of one track may not overlap, so lengthening one can push the next along.
static void add_slices(Export *export)
{
    const Timeline *timeline = export->timeline;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    FOR_EACH (TimelineItem, item, timeline->items)
        g_ptr_array_add(items, item);
    g_ptr_array_sort(items, compare_starts); // stable
    g_autofree uint64_t *free_at_ns = g_new0(uint64_t, timeline->rows->len);
    FOR_EACH_POINTER (const TimelineItem, item, items) {
        Slice *slice = &export->slices[item - timeline_item(timeline, 0)];
        slice->start_ns = MAX(item->start_ns, free_at_ns[item->row]);
        slice->end_ns = free_at_ns[item->row] = MAX(item->end_ns, slice->start_ns + SHORTEST_NS);
        json_t *details = json_pack("{so si so so sb}", "file", text_or_null(item->location->file), "line",
                                    (int)item->location->line, "source", text_or_null(item->location->source),
                                    "touches", text_or_null(item->touches), "racing", item->is_racing);
        json_object_update_new(add_event(export, "X", item->row, item->name),
                               json_pack("{ss sf sf so}", "cat", item_kind_name(item->kind), "ts",
                                         (double)slice->start_ns / 1e3, "dur",
                                         (double)(slice->end_ns - slice->start_ns) / 1e3, "args", details));
    }
}

static json_t *add_flow_end(Export *export, const char *phase, const TimelineArrow *arrow, guint item,
                            uint64_t ns)
{
    json_t *event = add_event(export, phase, timeline_item(export->timeline, item)->row, arrow->why);
    json_object_update_new(event,
                           json_pack("{ss sI sf}", "cat", arrow->kind == ARROW_MISSING ? "missing" : "order",
                                     "id", export->flows, "ts", (double)ns / 1e3));
    return event;
}

// A flow cannot run back in time. Two racing slices that would need that are only marked.
static void add_flow(Export *export, const TimelineArrow *arrow)
{
    Slice from = export->slices[arrow->from], to = export->slices[arrow->to];
    uint64_t start_ns = from.start_ns + 1, end_ns = MAX(start_ns, to.start_ns + 1);
    if (arrow->kind == ARROW_IN_ROW || end_ns >= to.end_ns)
        return;
    export->flows++;
    add_flow_end(export, "s", arrow, arrow->from, start_ns);
    json_object_set_new(add_flow_end(export, "f", arrow, arrow->to, end_ns), "bp", json_string("e"));
}

char *perfetto_report(const Result *result)
{
    Export export = {json_array()};
    FOR_EACH_POINTER (const Timeline, timeline, result->timelines) {
        export.timeline = timeline;
        g_autofree int *process_of = export.process_of = g_new(int, timeline->rows->len);
        g_autofree Slice *slices = export.slices = g_new0(Slice, timeline->items->len);
        add_tracks(&export);
        add_slices(&export);
        FOR_EACH (const TimelineArrow, arrow, timeline->arrows)
            add_flow(&export, arrow);
        export.rows_before += timeline->rows->len;
    }
    return json_into_text(json_pack("{ss so}", "displayTimeUnit", "ns", "traceEvents", export.events),
                          JSON_COMPACT | JSON_REAL_PRECISION(15));
}

#include "report/labels.h"

char *duration_text(uint64_t ns, const char *microseconds)
{
    return ns < 999500      ? g_strdup_printf("%.3g %s", (double)ns / 1e3, microseconds)
           : ns < 999500000 ? g_strdup_printf("%.3g ms", (double)ns / 1e6)
                            : g_strdup_printf("%.2f s", (double)ns / 1e9);
}

char *device_text(int device)
{
    return device == ON_HOST ? g_strdup("CPU") : g_strdup_printf("device %d", device);
}

char *item_text(const TimelineItem *item)
{
    return item->location->file == NULL || item->is_labs
               ? g_strdup(item->name)
               : g_strdup_printf("%s at line %u", item->name, item->location->line);
}

// Light enough for black text, and apart for the colour-blind too.
const char *item_colour(ItemKind kind)
{
    static const char *const colours[ITEM_KIND_COUNT] = {
        [ITEM_KERNEL] = "#7fd1b4",    [ITEM_UPLOAD] = "#9ccdf2", [ITEM_DOWNLOAD] = "#f5c266",
        [ITEM_COPY] = "#c3b5f0",      [ITEM_MEMSET] = "#f3eb8f", [ITEM_CALLBACK] = "#eeabd0",
        [ITEM_HOST_WAIT] = "#e3e6ea", [ITEM_MOMENT] = "#8c959f"};
    return colours[kind];
}

char *timeline_caption(const Timeline *timeline)
{
    GString *caption = g_string_new(timeline->basis);
    g_string_append_printf(caption, "%s%s.", timeline->scenario[0] != '\0' ? ", with " : "",
                           timeline->scenario);
    FOR_EACH_POINTER (const char, note, timeline->notes)
        g_string_append_printf(caption, " %s", note);
    return g_string_free(caption, FALSE);
}

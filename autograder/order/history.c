#include "order/history.h"

static ThreadId thread_of(const GArray *entries, const Graph *graph)
{
    return graph_node(graph, g_array_index(entries, Entry, 0).call)->thread;
}

guint history_thread_count(const History *history)
{
    return history->by_thread == NULL ? 0 : history->by_thread->len;
}

void history_add(History *history, const Graph *graph, Entry entry)
{
    if (history->by_thread == NULL)
        history->by_thread = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    ThreadId thread = graph_node(graph, entry.call)->thread;
    guint index = 0;
    while (index < history->by_thread->len && thread_of(history->by_thread->pdata[index], graph) != thread)
        index++;
    if (index == history->by_thread->len)
        g_ptr_array_add(history->by_thread, g_array_new(FALSE, FALSE, sizeof(Entry)));
    g_array_append_val(history->by_thread->pdata[index], entry);
    history->latest = entry;
}

void history_clear(History *history)
{
    g_clear_pointer(&history->by_thread, g_ptr_array_unref);
}

Entry history_earlier(const History *history, guint index, const Graph *graph, Clocks *promised, NodeId call)
{
    const GArray *entries = history->by_thread->pdata[index];
    guint low = thread_of(entries, graph) == graph_node(graph, call)->thread ? entries->len : 0;
    for (guint high = entries->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (clocks_before(promised, g_array_index(entries, Entry, middle).call, call))
            low = middle + 1;
        else
            high = middle;
    }
    return low == 0 ? (Entry){0} : g_array_index(entries, Entry, low - 1);
}

#include "order/history.h"

// A program with one thread never needs its clocks for this.
static bool is_earlier(const GArray *chain, guint index, const Graph *graph, Clocks *promised, NodeId call)
{
    NodeId other = g_array_index(chain, Entry, index).call;
    return graph_node(graph, other)->thread == graph_node(graph, call)->thread ||
           clocks_before(promised, other, call);
}

static GArray *chain_for(History *history, const Graph *graph, Clocks *promised, NodeId call)
{
    if (history->chains == NULL)
        history->chains = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    FOR_EACH_POINTER (GArray, chain, history->chains)
        if (is_earlier(chain, chain->len - 1, graph, promised, call))
            return chain;
    g_ptr_array_add(history->chains, g_array_new(FALSE, FALSE, sizeof(Entry)));
    return history->chains->pdata[history->chains->len - 1];
}

void history_add(History *history, const Graph *graph, Clocks *promised, Entry entry)
{
    g_array_append_val(chain_for(history, graph, promised, entry.call), entry);
    history->latest = entry;
}

void history_clear(History *history)
{
    g_clear_pointer(&history->chains, g_ptr_array_unref);
}

// It is nearly always the last, so the search starts there.
Entry history_earlier(const History *history, guint index, const Graph *graph, Clocks *promised, NodeId call)
{
    const GArray *chain = history->chains->pdata[index];
    guint low = 0;
    for (guint high = chain->len, probe = high - 1; low < high; probe = low + (high - low) / 2) {
        if (is_earlier(chain, probe, graph, promised, call))
            low = probe + 1;
        else
            high = probe;
    }
    return low == 0 ? (Entry){0} : g_array_index(chain, Entry, low - 1);
}

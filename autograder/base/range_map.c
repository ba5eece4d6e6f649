#include "base/range_map.h"

// Ranges that overlap compare as equal.
static gint compare_ranges(gconstpointer a, gconstpointer b)
{
    const Range *left = a, *right = b;
    return left->end <= right->start ? -1 : left->start >= right->end;
}

GTree *range_map_new(void)
{
    return g_tree_new(compare_ranges);
}

void range_map_add(GTree *map, void *item)
{
    g_tree_replace(map, item, item);
}

void *range_map_find(GTree *map, Range range)
{
    return g_tree_lookup(map, &range);
}

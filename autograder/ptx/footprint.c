// Short runs go into a sparse bitmap, where a scatter costs the same in any order.
#include "ptx/footprint.h"

#include "ptx/types.h"

enum { PAGE_BYTES = 1 << 14, WORD_BITS = 64, LONG_RUN_BYTES = 4096, FEW_RUNS = 64, MANY_PAGES = 4 };

struct BitmapPage {
    uint64_t number;
    uint64_t words[PAGE_BYTES / WORD_BITS];
};

static BitmapPage *find_page(Footprint *footprint, uint64_t number)
{
    if (footprint->pages == NULL) {
        footprint->pages = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
        footprint->recent = g_new0(BitmapPage *, RECENT_PAGES);
    }
    BitmapPage **recent = &footprint->recent[number % RECENT_PAGES];
    if (*recent != NULL && (*recent)->number == number)
        return *recent;
    BitmapPage *page = g_hash_table_lookup(footprint->pages, &number);
    if (page == NULL) {
        page = g_new0(BitmapPage, 1);
        page->number = number;
        g_hash_table_insert(footprint->pages, &page->number, page);
    }
    return *recent = page;
}

static void mark(Footprint *footprint, Range run)
{
    for (uint64_t address = run.start; address < run.end;) {
        uint64_t bit = address % WORD_BITS, count = MIN(run.end - address, WORD_BITS - bit);
        BitmapPage *page = find_page(footprint, address / PAGE_BYTES);
        page->words[address % PAGE_BYTES / WORD_BITS] |= low_bits(count) << bit;
        address += count;
    }
}

void ptx_footprint_close(Footprint *footprint, Range run)
{
    if (run.end - run.start >= LONG_RUN_BYTES ||
        (footprint->pages == NULL && footprint->closed.count < FEW_RUNS))
        ranges_add(&footprint->closed, run.start, run.end);
    else
        mark(footprint, run);
}

static int compare_pages(const void *a, const void *b)
{
    uint64_t left = ((const BitmapPage *)a)->number, right = ((const BitmapPage *)b)->number;
    return (left > right) - (left < right);
}

static void add_page(RangeSet *set, const BitmapPage *page)
{
    for (size_t i = 0; i < G_N_ELEMENTS(page->words); i++) {
        uint64_t address = page->number * PAGE_BYTES + i * WORD_BITS;
        for (uint64_t word = page->words[i]; word != 0;) {
            uint64_t carried = word + (word & -word); // clears the lowest run, and sets the bit after it
            uint64_t end = carried != 0 ? __builtin_ctzll(carried) : WORD_BITS;
            ranges_add(set, address + __builtin_ctzll(word), address + end);
            word &= carried;
        }
    }
}

// Merges two normalised sets in one pass: sorting millions of ranges again would take seconds.
static RangeSet merge(const RangeSet *a, const RangeSet *b)
{
    RangeSet both = {0};
    for (size_t i = 0, k = 0; i < a->count || k < b->count;) {
        bool from_a = k == b->count || (i < a->count && a->items[i].start <= b->items[k].start);
        Range next = from_a ? a->items[i++] : b->items[k++];
        ranges_add(&both, next.start, next.end);
    }
    return both;
}

GHashTable *ptx_known_footprints_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

// Gives the footprint its number. False if it had one already.
static bool is_new(GHashTable *known, const GList *pages, const RangeSet *closed, uint32_t *number)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    for (const GList *page = pages; page != NULL; page = page->next)
        g_checksum_update(digest, page->data, sizeof(BitmapPage));
    g_checksum_update(digest, (const guchar *)closed->items, (gssize)(closed->count * sizeof(Range)));
    *number = GPOINTER_TO_UINT(g_hash_table_lookup(known, g_checksum_get_string(digest)));
    if (*number != 0)
        return false;
    *number = g_hash_table_size(known) + 1;
    return g_hash_table_insert(known, g_strdup(g_checksum_get_string(digest)), GUINT_TO_POINTER(*number));
}

static RangeSet list_ranges(const GList *pages, const RangeSet *closed)
{
    RangeSet marked = {0};
    for (const GList *page = pages; page != NULL; page = page->next)
        add_page(&marked, page->data);
    RangeSet all = merge(&marked, closed);
    ranges_clear(&marked);
    return all;
}

PtxFootprint ptx_footprint_finish(Footprint *footprint, GHashTable *known)
{
    for (size_t i = 0; i < OPEN_RUNS; i++)
        if (footprint->open[i].end != 0)
            ptx_footprint_close(footprint, footprint->open[i]);
    ranges_normalize(&footprint->closed);
    if (footprint->pages == NULL)
        return (PtxFootprint){footprint->closed, 0};

    PtxFootprint result = {0};
    g_autoptr(GList) pages = g_list_sort(g_hash_table_get_values(footprint->pages), compare_pages);
    bool is_large = known != NULL && g_hash_table_size(footprint->pages) >= MANY_PAGES;
    if (!is_large || is_new(known, pages, &footprint->closed, &result.number))
        result.bytes = list_ranges(pages, &footprint->closed);
    g_hash_table_unref(footprint->pages);
    g_free(footprint->recent);
    ranges_clear(&footprint->closed);
    return result;
}

// Random sets of bytes, as base/ranges.h holds them and as a bitmap does.
#include "base/ranges.h"
#include "tests/property_seed.h"
#include "tests/suites.h"

enum { UNIVERSE = 64, MAX_ADDED = 12, ROUNDS = 20000 };

// The universe straddles a boundary that 32-bit arithmetic would get wrong.
static const uint64_t origin = (UINT64_C(1) << 32) - UNIVERSE / 2;

typedef uint64_t Bitmap;

typedef struct {
    guint32 seed;
    RangeSet sets[2];
    Bitmap bitmaps[2];
    Range probe; // never empty
} Sample;

#define EXPECT(sample, claim)                                                                                \
    do {                                                                                                     \
        if (!(claim))                                                                                        \
            ck_abort_msg("PROPERTY_SEED=%u: %s fails for the bitmaps %#" G_GINT64_MODIFIER                   \
                         "x and %#" G_GINT64_MODIFIER "x",                                                   \
                         (sample)->seed, #claim, (sample)->bitmaps[0], (sample)->bitmaps[1]);                \
    } while (0)

static Bitmap bitmap_of(Range range)
{
    Bitmap bitmap = 0;
    for (uint64_t byte = range.start; byte < range.end; byte++)
        bitmap |= (Bitmap)1 << (byte - origin);
    return bitmap;
}

static Range draw_range(GRand *random, int min_length)
{
    int length = g_rand_int_range(random, min_length, g_rand_boolean(random) ? 4 : UNIVERSE / 2);
    uint64_t start = origin + g_rand_int_range(random, 0, UNIVERSE - length + 1);
    return (Range){start, start + length};
}

static Sample draw_sample(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Sample sample = {seed, .probe = draw_range(random, 1)};
    for (int i = 0; i < 2; i++) {
        for (int left = g_rand_int_range(random, 0, MAX_ADDED); left > 0; left--) {
            Range range = draw_range(random, 0);
            ranges_add(&sample.sets[i], range.start, range.end);
            sample.bitmaps[i] |= bitmap_of(range);
        }
        ranges_normalize(&sample.sets[i]);
    }
    return sample;
}

// Is the set normalised, and are its bytes those of the bitmap?
static bool matches(const RangeSet *set, Bitmap expected)
{
    Bitmap bitmap = 0;
    for (size_t i = 0; i < set->count; i++) {
        Range range = set->items[i];
        if (range.start >= range.end || (i > 0 && set->items[i - 1].end >= range.start))
            return false;
        bitmap |= bitmap_of(range);
    }
    return bitmap == expected;
}

static void check_questions(const Sample *sample)
{
    const RangeSet *a = &sample->sets[0], *b = &sample->sets[1];
    Bitmap in_a = sample->bitmaps[0], in_b = sample->bitmaps[1];
    EXPECT(sample, matches(a, in_a));
    EXPECT(sample, ranges_bytes(a) == (uint64_t)__builtin_popcountll(in_a));
    EXPECT(sample, ranges_equal(a, b) == (in_a == in_b));
    EXPECT(sample, ranges_overlap(a, b) == ((in_a & in_b) != 0));
    EXPECT(sample, ranges_touch(a, sample->probe) == ((in_a & bitmap_of(sample->probe)) != 0));
    if (in_a != 0) {
        EXPECT(sample, ranges_bounds(a).start == origin + __builtin_ctzll(in_a));
        EXPECT(sample, ranges_bounds(a).end == origin + UNIVERSE - __builtin_clzll(in_a));
    }
}

static void check_operations(const Sample *sample)
{
    const RangeSet *a = &sample->sets[0], *b = &sample->sets[1];
    RangeSet common = ranges_intersection(a, b);
    RangeSet rest = ranges_difference(a, b);
    EXPECT(sample, matches(&common, sample->bitmaps[0] & sample->bitmaps[1]));
    EXPECT(sample, matches(&rest, sample->bitmaps[0] & ~sample->bitmaps[1]));
    ranges_add_all(&rest, &common);
    ranges_normalize(&rest);
    EXPECT(sample, ranges_equal(&rest, a));
    ranges_add_all(&rest, b);
    ranges_normalize(&rest);
    EXPECT(sample, matches(&rest, sample->bitmaps[0] | sample->bitmaps[1]));
    ranges_clear(&common);
    ranges_clear(&rest);
}

START_TEST(range_sets_agree_with_bitmaps)
{
    for (guint32 round = 0; round < ROUNDS; round++) {
        Sample sample = draw_sample(property_first_seed() + round);
        check_questions(&sample);
        check_operations(&sample);
        ranges_clear(&sample.sets[0]);
        ranges_clear(&sample.sets[1]);
    }
}
END_TEST

KIT_SUITE(property_ranges)
{
    tcase_add_test(tests, range_sets_agree_with_bitmaps);
}

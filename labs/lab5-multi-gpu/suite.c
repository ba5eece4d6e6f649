// Lab 5's marking scheme. Work is recognised by its device and the data that it touches, so any correct
// design passes.
#include "rubric/scheme.h"
#include "rubric/threads.h"
#include "table.h"

// A slab with fewer rows has too little interior to hide a copy behind.
enum { ROWS_TO_HIDE_A_COPY = 8 };

static Ops on_device(Ops ops, int device)
{
    return FILTERED(ops, op, op_stream(op).device == device);
}

static const Predictions PREDICTIONS = {
    .points = 2,
    .questions = {"which stream does each 0, or missing stream, stand for?",
                  "which streams does each device's default stream wait for, and hold back?",
                  "what must be done before the memset is, and which stream does the host wait for?",
                  "what does the copy wait for, and which device does the host wait for?",
                  "what must be done before all of device 1's streams are?"},
};

// Exercises 2 and 5.

// With fewer elements than devices, some devices have nothing to do.
static void expect_shared_work(const Buffer *input, const char *advice)
{
    const Case *array = this_case();
    if (array->n < array->devices && students_work().count == 0)
        return; // the test of the output says what is missing
    expect_work_on_device();
    Ops fed = fed_by(students_kernels(), all_of(input));
    for (int d = 0; d < array->devices && array->n >= array->devices; d++) {
        ck_assert_msg(on_device(students_kernels(), d).count > 0, "no kernel runs on device %d; %s", d,
                      advice);
        ck_assert_msg(on_device(fed, d).count > 0, "nothing of `%s` reaches the kernels on device %d",
                      input->name, d);
    }
}

static void expect_independent(int first_device, int second_device)
{
    Ops a = on_device(students_work(), first_device), b = on_device(students_work(), second_device);
    for (size_t i = 0; i < a.count; i++)
        for (size_t j = 0; j < b.count; j++)
            expect_overlap(only(a.ids[i]), only(b.ids[j]), "%s on device %d cannot overlap %s on device %d",
                           op_text(a.ids[i]), first_device, op_text(b.ids[j]), second_device);
}

START_TEST(devices_share_the_split)
{
    expect_shared_work(&H_IN, "a launch needs its device to be current, and a stream of that device");
}
END_TEST

START_TEST(no_device_waits_for_another)
{
    for (int a = 0; a < this_case()->devices; a++)
        for (int b = a + 1; b < this_case()->devices; b++)
            expect_independent(a, b);
}
END_TEST

START_TEST(threads_do_not_race)
{
    expect_no_race_between_threads();
}
END_TEST

START_TEST(devices_share_the_threaded_split)
{
    ck_assert_msg(students_work().count > 0 || this_case()->n < this_case()->devices,
                  "no device has been given work when your function returns; does it wait for its threads?");
    expect_shared_work(&IN, "each thread has a current device of its own, which starts as 0");
}
END_TEST

START_TEST(each_device_has_a_thread)
{
    Ops kernels = students_kernels();
    for (size_t i = 0; i < kernels.count; i++) {
        for (size_t j = 0; j < i; j++) {
            int a = op_stream(kernels.ids[j]).device, b = op_stream(kernels.ids[i]).device;
            ck_assert_msg(a == b || op_thread(kernels.ids[j]) != op_thread(kernels.ids[i]),
                          "one thread launches the kernels of both device %d and device %d", a, b);
        }
    }
}
END_TEST

// Exercise 3.

// The path without peer access may be unfinished, and the other still earns something.
START_TEST(device_adds_the_parts)
{
    if (!this_case()->peer_access && students_kernels().count == 0)
        return;
    expect_work_on_device();
    for (int d = 0; d < this_case()->devices && this_case()->peer_access; d++)
        ck_assert_msg(fed_by(writers_of(&D_SUM), chunk_of(&H_PARTS, d, this_case()->n)).count > 0,
                      "nothing of %s reaches d_sum", D_PART[d].name);
}
END_TEST

START_TEST(sum_is_right_with_peer_access)
{
    if (this_case()->peer_access)
        expect_outputs();
}
END_TEST

START_TEST(sum_is_right_without_peer_access)
{
    if (!this_case()->peer_access)
        expect_outputs();
}
END_TEST

START_TEST(peers_are_read_in_place)
{
    if (!this_case()->peer_access)
        return;
    for (int d = 1; d < this_case()->devices; d++) {
        Ops needless = ops_reading(students_copies(), D_PART[d].name);
        if (needless.count > 0)
            ck_abort_msg("%s moves %s, which a kernel could read where it is", op_text(needless.ids[0]),
                         D_PART[d].name);
    }
}
END_TEST

// Exercise 4.

static bool writes_cell(OpId op, int slab, int row, int column)
{
    size_t cell = row * this_case()->n + column;
    return writing(only(op), chunk_of(&D_GRID[slab][0], cell, 1)).count > 0 ||
           writing(only(op), chunk_of(&D_GRID[slab][1], cell, 1)).count > 0;
}

static bool touches_slab(Ops ops, int slab, bool writes)
{
    return ops_footprint(ops, D_GRID[slab][0].name, writes).count > 0 ||
           ops_footprint(ops, D_GRID[slab][1].name, writes).count > 0;
}

// The kernels that compute the middle of a slab: one for each step, in order.
static Ops interiors_of(int slab)
{
    int row = (this_case()->rows[slab] + 1) / 2, column = this_case()->n / 2;
    return FILTERED(students_kernels(), op, writes_cell(op, slab, row, column));
}

// Work that brings a slab its neighbour's row: it fills the halo, or it reads one slab and writes the other.
static Ops transfers(int from, int to)
{
    int halo = from < to ? 0 : this_case()->rows[to] + 1;
    return FILTERED(students_work(), op,
                    writes_cell(op, to, halo, 0) ||
                        (touches_slab(only(op), from, false) && touches_slab(only(op), to, true)));
}

START_TEST(devices_compute_their_slabs)
{
    const Case *grid = this_case();
    if (grid->slabs == 1 && students_kernels().count == 0)
        return; // the test of the output says what is missing
    expect_work_on_device();
    for (int k = 0; k < grid->slabs; k++)
        ck_assert_msg(touches_slab(on_device(students_kernels(), grid->device[k]), k, true),
                      "no kernel on device %d computes slab %d, which lives there", grid->device[k], k);
    for (int k = 0; k + 1 < grid->slabs; k++) {
        ck_assert_msg(transfers(k, k + 1).count > 0, "slab %d never gets the last row of slab %d", k + 1, k);
        ck_assert_msg(transfers(k + 1, k).count > 0, "slab %d never gets the first row of slab %d", k, k + 1);
    }
}
END_TEST

// An exchange before the first step or after the last is needless, and has nothing to hide behind.
static bool is_between_steps(Ops transfer, int from, int to)
{
    Ops kernels = students_kernels();
    size_t earlier = 0;
    while (earlier < kernels.count && kernels.ids[earlier] < transfer.ids[0])
        earlier++;
    Ops before = {kernels.ids, earlier}, after = {kernels.ids + earlier, kernels.count - earlier};
    bool is_used = false;
    for (int b = 0; b < 2; b++) {
        RangeSet written = ops_footprint(transfer, D_GRID[to][b].name, true);
        RangeSet read = ops_footprint(after, D_GRID[to][b].name, false);
        is_used |= ranges_overlap(&written, &read);
    }
    return is_used && touches_slab(before, from, true);
}

// Whose interiors a transfer is meant to hide behind: a row that is sent, those of the step that computes it;
// a row that is fetched, those of the step that uses it. This only picks the chain of lines to show.
static size_t intended_step(OpId transfer, int from, int to)
{
    const Case *grid = this_case();
    Ops kernels = students_kernels();
    bool is_fetched = op_stream(transfer).device != grid->device[from];
    int slab = is_fetched ? to : from, neighbour = is_fetched ? from : to;
    int edge = slab < neighbour ? grid->rows[slab] : 1;
    size_t computed = 0;
    for (size_t i = 0; i < kernels.count && kernels.ids[i] <= transfer; i++)
        computed += writes_cell(kernels.ids[i], slab, edge, 0);
    return is_fetched || computed == 0 ? computed : computed - 1;
}

// A transfer that overlaps only one slab's interior, or the two in different steps, still holds up a step.
static void expect_hidden(Ops transfer, int from, int to)
{
    Ops sender = interiors_of(from), receiver = interiors_of(to);
    size_t steps = sender.count < receiver.count ? sender.count : receiver.count;
    OpId op = transfer.ids[0];
    ck_assert_msg(steps > 0, "no kernel computes the interior of slab %d", sender.count == 0 ? from : to);
    for (size_t step = 0; step < steps; step++)
        if (can_overlap(op, sender.ids[step]) && can_overlap(op, receiver.ids[step]))
            return;
    size_t intended = intended_step(op, from, to), blamed = intended < steps ? intended : steps - 1;
    bool is_senders = !can_overlap(op, sender.ids[blamed]);
    expect_overlap(only((is_senders ? sender : receiver).ids[blamed]), transfer,
                   "sending a row from slab %d to slab %d cannot overlap the interior of slab %d in step %zu",
                   from, to, is_senders ? from : to, blamed);
}

static void expect_hidden_transfers(int from, int to)
{
    Ops all = transfers(from, to);
    for (size_t i = 0; i < all.count; i++)
        if (is_between_steps(only(all.ids[i]), from, to))
            expect_hidden(only(all.ids[i]), from, to);
}

static bool are_tall_neighbours(int upper)
{
    const int *rows = this_case()->rows;
    return rows[upper] >= ROWS_TO_HIDE_A_COPY && rows[upper + 1] >= ROWS_TO_HIDE_A_COPY;
}

START_TEST(exchange_overlaps_interiors)
{
    for (int k = 0; k + 1 < this_case()->slabs; k++) {
        if (are_tall_neighbours(k)) {
            expect_hidden_transfers(k, k + 1);
            expect_hidden_transfers(k + 1, k);
        }
    }
}
END_TEST

static void expect_side_by_side(int first_slab, int second_slab)
{
    Ops a = interiors_of(first_slab), b = interiors_of(second_slab);
    for (size_t step = 0; step < a.count && step < b.count; step++)
        expect_overlap(only(a.ids[step]), only(b.ids[step]),
                       "the interiors of slabs %d and %d cannot overlap in step %zu", first_slab, second_slab,
                       step);
}

START_TEST(slabs_overlap)
{
    for (int k = 0; k + 1 < this_case()->slabs; k++)
        if (are_tall_neighbours(k))
            expect_side_by_side(k, k + 1);
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_predictions(rubric, &PREDICTIONS);

    rubric_begin(rubric, &SPLIT);
    rubric_test(rubric, 2, TEST_GATE, "every device does a share", devices_share_the_split);
    rubric_usual_tests(rubric, .output = 4, .order = 5);
    rubric_test(rubric, 4, TEST_PLAIN, "no device waits for another", no_device_waits_for_another);

    rubric_begin(rubric, &SUM);
    rubric_test(rubric, 2, TEST_GATE, "the device does the work", device_adds_the_parts);
    rubric_test(rubric, 4, TEST_OUTPUT, "the output is right with peer access",
                sum_is_right_with_peer_access);
    rubric_test(rubric, 5, TEST_OUTPUT, "the output is right without it", sum_is_right_without_peer_access);
    rubric_usual_tests(rubric, .order = 7, .no_waiting = 3);
    rubric_test(rubric, 4, TEST_PLAIN, "with peer access, parts are read in place", peers_are_read_in_place);

    rubric_begin(rubric, &STENCIL);
    rubric_test(rubric, 3, TEST_GATE, "the devices compute their slabs and exchange rows",
                devices_compute_their_slabs);
    rubric_usual_tests(rubric, .output = 7, .order = 9, .no_waiting = 4);
    rubric_test(rubric, 3, TEST_PLAIN, "the slabs can overlap", slabs_overlap);
    rubric_test(rubric, 9, TEST_PLAIN, "the exchange can overlap the interiors", exchange_overlaps_interiors);

    // When threads race, even the calls that they make are a matter of luck. So no point here survives a
    // race.
    rubric_begin(rubric, &THREADED);
    rubric_test(rubric, 0, TEST_GATE, "the threads do not race with each other", threads_do_not_race);
    rubric_test(rubric, 0, TEST_GATE, "every device does a share", devices_share_the_threaded_split);
    rubric_usual_tests(rubric, .output = 4, .order = 4);
    rubric_test(rubric, 3, TEST_OUTPUT, "each device has its own thread", each_device_has_a_thread);
    rubric_test(rubric, 4, TEST_OUTPUT, "no device waits for another", no_device_waits_for_another);
}

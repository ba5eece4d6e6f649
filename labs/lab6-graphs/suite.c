// Lab 6's marking scheme. Work is recognised by the data that it touches, so any correct design passes.
#include "rubric/scheme.h"
#include "table.h"

#include <math.h>
#include <string.h>

static const Predictions PREDICTIONS = {
    .points = 2,
    .questions = {"which call puts B into a stream?",
                  "what does a graph keep of the stream that it was captured in?",
                  "which edges does the graph have?", "what does the second launch wait for?",
                  "which stream does each of the calls take its place in?"},
};

START_TEST(host_does_not_wait)
{
    expect_no_waiting();
}
END_TEST

static void expect_in_graph(Ops ops)
{
    for (size_t i = 0; i < ops.count; i++)
        ck_assert_msg(op_graph_launch(ops.ids[i]) != 0, "%s runs at once, and is not in the graph%s",
                      op_text(ops.ids[i]),
                      calls_to("cudaStreamBeginCapture") > 0 ? "; its stream is in no capture at that line"
                                                             : "");
}

// The nodes of one launch are submitted together.
static size_t count_launches(Ops nodes)
{
    size_t launches = 0;
    for (size_t i = 0; i < nodes.count; i++)
        launches += i == 0 || op_graph_launch(nodes.ids[i]) != op_graph_launch(nodes.ids[i - 1]);
    return launches;
}

static void expect_one_graph_replayed(const char *repeats)
{
    size_t instances = calls_to("cudaGraphInstantiate") + calls_to("cudaGraphInstantiateWithFlags");
    size_t launches = count_launches(students_kernels()), wanted = this_case()->repeats;
    if (launches < wanted)
        expect_no_failed_call();
    ck_assert_msg(instances <= 1, "a graph is instantiated %zu times; that is the slow step, so do it once",
                  instances);
    ck_assert_msg(launches == wanted, "the %zu %s need one graph launch each, and there %s %zu", wanted,
                  repeats, launches == 1 ? "is" : "are", launches);
}

START_TEST(graph_does_the_work)
{
    expect_work_on_device();
    expect_in_graph(students_kernels());
}
END_TEST

START_TEST(one_graph_serves_every_round)
{
    expect_one_graph_replayed("rounds");
}
END_TEST

START_TEST(diffused_output_is_right)
{
    Ops uploads = ops_writing(ops_reading(students_work(), H_IN.name), D_DATA.name);
    if (count_launches(uploads) > 1)
        ck_abort_msg("%s is in the graph, so every round starts again from h_in",
                     op_text(uploads.ids[uploads.count - 1]));
    expect_outputs();
}
END_TEST

// The nodes of the first launch, which stands for both of the caller's.
static Ops first_launch(void)
{
    Ops nodes = students_work();
    return FILTERED(nodes, op, op_graph_launch(op) == op_graph_launch(nodes.ids[0]));
}

static Ops nodes_writing(const Buffer *buffer)
{
    return ops_writing(first_launch(), buffer->name);
}

static void expect_graph_left_to_caller(void)
{
    expect_in_graph(students_work());
    ck_assert_msg(calls_to("cudaGraphLaunch") == 0,
                  "your function launches the graph; leave that to the caller");
    if (*(const int *)result_in(&HAS_GRAPH) == 0) {
        expect_no_failed_call();
        ck_abort_msg("your function returns no graph");
    }
}

START_TEST(captured_graph_computes_d_out)
{
    expect_graph_left_to_caller();
    expect_work_on_device();
    ck_assert_msg(calls_to("cudaStreamBeginCapture") > 0 && calls_to("cudaGraphAddKernelNode") == 0,
                  "the graph is built by hand, and this exercise asks for a capture");
}
END_TEST

START_TEST(joined_outputs_are_right)
{
    expect_outputs();
}
END_TEST

START_TEST(branches_overlap)
{
    expect_steps_overlap(first_launch());
}
END_TEST

static void expect_row_written(int row)
{
    if (writing(students_work(), chunk_of(&D_ROWS, row, this_case()->n)).count > 0)
        return;
    expect_no_failed_call();
    bool updates = calls_to("cudaGraphExecUpdate") + calls_to("cudaGraphExecKernelNodeSetParams") > 0;
    ck_abort_msg("nothing writes row %d of d_out; %s", row,
                 updates ? "before each launch, an update must give `add3` the address of that row"
                         : "a node keeps its pointers until the executable graph is updated");
}

START_TEST(one_graph_serves_every_row)
{
    expect_one_graph_replayed("rows");
    for (int row = 0; row < this_case()->repeats; row++)
        expect_row_written(row);
}
END_TEST

START_TEST(rows_are_right)
{
    const float *out = result_in(&D_ROWS);
    size_t n = this_case()->n;
    for (int row = 1; row < this_case()->repeats; row++)
        ck_assert_msg(
            isnan(out[0]) || memcmp(out, out + row * n, n * sizeof(float)) != 0,
            "row %d of d_out is the same as row 0; a node keeps its factor until the executable graph "
            "is updated",
            row);
    expect_outputs();
}
END_TEST

START_TEST(built_graph_computes_outputs)
{
    expect_graph_left_to_caller();
    expect_computed_on_device(H_SIDE.name, H_IN.name);
    expect_computed_on_device(H_OUT.name, H_IN.name);
    ck_assert_msg(calls_to("cudaStreamBeginCapture") == 0,
                  "the graph is captured, and this exercise asks you to add its nodes by hand");
}
END_TEST

// A small int, or half of a double, read as a float is zero or very nearly.
static void expect_float_factor(void)
{
    const float *out = result_in(&H_OUT);
    for (size_t i = 0; i < length_of(&H_OUT); i++)
        if (!(fabsf(out[i]) < 1e-30F))
            return;
    ck_abort_msg("all of h_out is zero, or nearly; is the factor that `scale` is given a float?");
}

START_TEST(built_outputs_are_right)
{
    expect_float_factor();
    expect_outputs();
}
END_TEST

static bool is_any_ordered(Ops first, Ops second)
{
    for (size_t i = 0; i < first.count; i++)
        for (size_t j = 0; j < second.count; j++)
            if (is_ordered(first.ids[i], second.ids[j]))
                return true;
    return false;
}

// In a graph with no edges everything overlaps, and that earns nothing.
static void expect_behind_its_input(const Buffer *output, const Buffer *source)
{
    ck_assert_msg(is_any_ordered(nodes_writing(source), nodes_writing(output)),
                  "this counts once the step that writes %s follows the one that fills %s", output->name,
                  source->name);
}

START_TEST(built_kernels_overlap)
{
    expect_behind_its_input(&D_Y, &D_X);
    expect_behind_its_input(&D_Z, &D_X);
    expect_overlap(nodes_writing(&D_Y), nodes_writing(&D_Z), "computing d_y cannot overlap computing d_z");
}
END_TEST

START_TEST(side_download_overlaps)
{
    expect_behind_its_input(&H_SIDE, &D_Z);
    Ops download = nodes_writing(&H_SIDE);
    expect_overlap(nodes_writing(&D_Y), download, "the download of h_side cannot overlap computing d_y");
    expect_overlap(ops_reading(first_launch(), D_Y.name), download,
                   "the download of h_side cannot overlap smoothing d_y");
    expect_overlap(nodes_writing(&H_OUT), download, "the two downloads cannot overlap");
}
END_TEST

static void expect_computed_from_scratch(const Buffer *output)
{
    expect_computed_on_device(output->name, H_IN.name);
    if (writers_of(output).count == 0)
        expect_no_failed_call();
    ck_assert_msg(ops_using_memory(writers_of(output), MEMORY_STREAM_ORDERED, false).count > 0,
                  "%s is not computed from a scratch array in stream-ordered memory", output->name);
}

START_TEST(device_computes_through_scratch)
{
    expect_computed_from_scratch(&D_LEFT);
    expect_computed_from_scratch(&D_RIGHT);
    Ops producers = ops_reading(students_work(), D_IN.name);
    ck_assert_msg(producers.count == 1, "d_in is read %zu times; scale it once, and share the scratch array",
                  producers.count);
}
END_TEST

START_TEST(scratch_is_freed)
{
    size_t frees = students_ops(OP_FREE).count;
    ck_assert_msg(frees > 0 && frees >= students_ops(OP_ALLOCATE).count,
                  "the scratch array is never given back with cudaFreeAsync");
}
END_TEST

START_TEST(readers_overlap)
{
    expect_overlap(writers_of(&D_LEFT), writers_of(&D_RIGHT),
                   "computing d_left cannot overlap computing d_right");
}
END_TEST

// The caller's is the last work to read the buffer.
static Ops download_of(const Buffer *buffer)
{
    Ops readers = ops_reading(all_work(), buffer->name);
    return readers.count == 0 ? readers : only(readers.ids[readers.count - 1]);
}

// A wait that the free needs is no mistake. Then it is the free that is in the wrong stream.
static void expect_download_overlaps(const Buffer *buffer, const Buffer *other)
{
    Ops frees = students_ops(OP_FREE), download = download_of(buffer);
    ck_assert_msg(!is_any_ordered(writers_of(other), frees) || !is_any_ordered(frees, download),
                  "the download of %s is behind the free, which waits for %s to be computed; free where that "
                  "holds nothing back",
                  buffer->name, other->name);
    expect_overlap(writers_of(other), download, "the download of %s cannot overlap computing %s",
                   buffer->name, other->name);
}

START_TEST(downloads_are_not_held_back)
{
    expect_download_overlaps(&D_LEFT, &D_RIGHT);
    expect_download_overlaps(&D_RIGHT, &D_LEFT);
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_predictions(rubric, &PREDICTIONS);

    rubric_begin(rubric, &REPLAY);
    rubric_test(rubric, 2, TEST_GATE, "a graph does the work", graph_does_the_work);
    rubric_test(rubric, 2, TEST_GATE, "one graph serves every round", one_graph_serves_every_round);
    rubric_test(rubric, 6, TEST_OUTPUT, "the output is right", diffused_output_is_right);
    rubric_usual_tests(rubric, .order = 3, .no_waiting = 2);

    rubric_begin(rubric, &CAPTURE);
    rubric_test(rubric, 3, TEST_GATE, "a captured graph does the work", captured_graph_computes_d_out);
    rubric_test(rubric, 5, TEST_OUTPUT, "the output of each launch is right", joined_outputs_are_right);
    rubric_usual_tests(rubric, .order = 4);
    rubric_test(rubric, 8, TEST_PLAIN, "the branches can overlap", branches_overlap);

    rubric_begin(rubric, &UPDATE);
    rubric_test(rubric, 1, TEST_GATE, "a graph does the work", graph_does_the_work);
    rubric_test(rubric, 2, TEST_GATE, "one graph serves every row", one_graph_serves_every_row);
    rubric_test(rubric, 7, TEST_OUTPUT, "the output is right", rows_are_right);
    rubric_usual_tests(rubric, .order = 3, .no_waiting = 2);

    rubric_begin(rubric, &BY_HAND);
    rubric_test(rubric, 2, TEST_GATE, "a graph built by hand does the work", built_graph_computes_outputs);
    rubric_test(rubric, 5, TEST_OUTPUT, "the output of each launch is right", built_outputs_are_right);
    rubric_usual_tests(rubric, .order = 6);
    rubric_test(rubric, 4, TEST_PLAIN, "independent kernels can overlap", built_kernels_overlap);
    rubric_test(rubric, 3, TEST_PLAIN, "the download of h_side can overlap the rest", side_download_overlaps);

    rubric_begin(rubric, &SCRATCH);
    rubric_test(rubric, 2, TEST_GATE, "the device does the work, in stream-ordered memory",
                device_computes_through_scratch);
    rubric_usual_tests(rubric, .output = 3);
    rubric_test(rubric, 2, TEST_GATE, "the host does not wait", host_does_not_wait);
    rubric_test(rubric, 3, TEST_PLAIN, "the two readers can overlap", readers_overlap);
    rubric_test(rubric, 2, TEST_GATE, "the memory is freed", scratch_is_freed);
    rubric_usual_tests(rubric, .order = 5);
    rubric_test(rubric, 3, TEST_PLAIN, "the downloads are not held back", downloads_are_not_held_back);
}

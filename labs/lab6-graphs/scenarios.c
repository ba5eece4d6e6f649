// How lab 6 calls the student's functions. suite.c judges what they do.
#include "lab6.h"
#include "runner/scenario.h"

#include <string.h>

// The first of each is the one that most reports will show.
static const int SIZES[] = {1000, 1, 4096};

static const struct {
    int n, repeats;
} REPLAYS[] = {{1000, 3}, {1, 2}, {512, 1}, {301, 6}};

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaEvent_t e);

static void run_predict(void)
{
    SCENARIO_ASK(predict, SNIPPETS);
    for (int snippet = 1; snippet <= SNIPPETS; snippet++) {
        cudaEvent_t e;
        scenario_begin_reference("snippet %d", snippet);
        cudaEventCreate(&e);
        run_snippet(snippet, scenario_stream("s1", cudaStreamDefault),
                    scenario_stream("s2", cudaStreamDefault), e);
        cudaEventDestroy(e);
        scenario_end();
    }
}

static float *device_floats(const char *name, int n)
{
    return scenario_device(name, n * sizeof(float));
}

static void upload(float *d_in, const char *input, int n, cudaStream_t stream)
{
    cudaMemcpyAsync(d_in, scenario_input(input, n), n * sizeof(float), cudaMemcpyHostToDevice, stream);
}

static void run_diffuse(int n, int rounds)
{
    cudaStream_t stream = scenario_stream("stream", cudaStreamNonBlocking);
    float *h_in = scenario_input("h_in", n), *h_out = scenario_output("h_out", n);
    float *d_data = device_floats("d_data", n), *d_spare = device_floats("d_spare", n);
    SCENARIO_CALL(diffuse, h_in, h_out, d_data, d_spare, n, rounds, stream);
    cudaStreamSynchronize(stream);
    scenario_read("h_out", h_out, n * sizeof(float));
}

// Notes whether the student's function has returned a graph to launch.
static bool has_graph(cudaGraphExec_t exec)
{
    bool returned = exec != NULL;
    scenario_note("has graph", &returned, sizeof returned);
    return returned;
}

static void run_capture_fork_and_join(int n)
{
    cudaStream_t stream = scenario_stream("caller", cudaStreamNonBlocking);
    float *d_a = device_floats("d_a", n), *d_b = device_floats("d_b", n), *d_c = device_floats("d_c", n);
    float *d_in = device_floats("d_in", n), *d_out = device_floats("d_out", n);
    cudaGraphExec_t exec = STUDENT(capture_fork_and_join)(d_in, d_a, d_b, d_c, d_out, n);
    scenario_returned();
    if (!has_graph(exec))
        return;
    upload(d_in, "h_in", n, stream);
    cudaGraphLaunch(exec, stream);
    scenario_download("d_out", d_out, n * sizeof(float), stream);
    upload(d_in, "the second input", n, stream);
    cudaGraphLaunch(exec, stream);
    scenario_download("the second launch's d_out", d_out, n * sizeof(float), stream);
    cudaGraphExecDestroy(exec);
}

static void run_sweep(int n, int rows)
{
    cudaStream_t stream = scenario_stream("stream", cudaStreamNonBlocking);
    float *d_a = device_floats("d_a", n), *d_b = device_floats("d_b", n), *d_c = device_floats("d_c", n);
    float *d_in = device_floats("d_in", n), *d_out = device_floats("d_out", rows * n);
    const float *factors = scenario_input("factors", rows);
    upload(d_in, "h_in", n, stream);
    SCENARIO_CALL(sweep, d_in, d_a, d_b, d_c, d_out, n, factors, rows, stream);
    scenario_download("d_out", d_out, sizeof(float) * rows * n, stream);
}

static void run_build_by_hand(int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream = scenario_stream("caller", cudaStreamNonBlocking);
    float *h_in = scenario_input("h_in", n), *second_input = scenario_input("the second input", n);
    float *h_out = scenario_output("h_out", n), *h_side = scenario_output("h_side", n);
    float *d_x = device_floats("d_x", n), *d_y = device_floats("d_y", n), *d_z = device_floats("d_z", n);
    cudaGraphExec_t exec = STUDENT(build_by_hand)(h_in, h_out, h_side, d_x, d_y, d_z, n);
    scenario_returned();
    if (!has_graph(exec))
        return;
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    scenario_read("h_out", h_out, bytes);
    scenario_read("h_side", h_side, bytes);

    memcpy(h_in, second_input, bytes);
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    scenario_read("the second launch's h_out", h_out, bytes);
    scenario_read("the second launch's h_side", h_side, bytes);
    cudaGraphExecDestroy(exec);
}

static void run_share_scratch(int n)
{
    cudaStream_t left = scenario_stream("left", cudaStreamNonBlocking);
    cudaStream_t right = scenario_stream("right", cudaStreamNonBlocking);
    float *d_in = device_floats("d_in", n);
    float *d_left = device_floats("d_left", n), *d_right = device_floats("d_right", n);
    upload(d_in, "h_in", n, left);
    SCENARIO_CALL(share_scratch, d_in, d_left, d_right, n, left, right);
    scenario_download("d_left", d_left, n * sizeof(float), left);
    scenario_download("d_right", d_right, n * sizeof(float), right);
}

static void at_each_size(void (*run)(int n))
{
    for (size_t i = 0; i < COUNT(SIZES); i++) {
        scenario_begin("n = %d", SIZES[i]);
        run(SIZES[i]);
        scenario_end();
    }
}

// `repeats` is what the student's function calls the number of launches.
static void for_each_replay(void (*run)(int n, int repeats), const char *repeats)
{
    for (size_t i = 0; i < COUNT(REPLAYS); i++) {
        scenario_begin("n = %d, %s = %d", REPLAYS[i].n, repeats, REPLAYS[i].repeats);
        scenario_note(repeats, &REPLAYS[i].repeats, sizeof(int));
        run(REPLAYS[i].n, REPLAYS[i].repeats);
        scenario_end();
    }
}

static void run_replays(void)
{
    for_each_replay(run_diffuse, "rounds");
}

static void run_captures(void)
{
    at_each_size(run_capture_fork_and_join);
}

static void run_sweeps(void)
{
    for_each_replay(run_sweep, "rows");
}

static void run_builds(void)
{
    at_each_size(run_build_by_hand);
}

static void run_scratches(void)
{
    at_each_size(run_share_scratch);
}

void (*const lab_exercises[])(void) = {run_predict, run_replays,   run_captures, run_sweeps,
                                       run_builds,  run_scratches, NULL};

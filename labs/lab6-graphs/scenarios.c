// How lab 6 calls the student's functions. suite.c judges what they do.
#include "runner/cases.h"
#include "table.h"

#include <string.h>

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaEvent_t e);

static void run_reference(int snippet)
{
    cudaEvent_t e;
    cudaEventCreate(&e);
    run_snippet(snippet, scenario_stream("s1", cudaStreamDefault), scenario_stream("s2", cudaStreamDefault),
                e);
    cudaEventDestroy(e);
}

static void run_diffuse(const Case *at)
{
    scenario_begin("n = %d, rounds = %d", at->n, at->repeats);
    cudaStream_t stream = scenario_non_blocking("stream");
    float *h_in = scenario_buffer(&H_IN), *h_out = scenario_buffer(&H_OUT);
    float *d_data = scenario_buffer(&D_DATA), *d_spare = scenario_buffer(&D_SPARE);
    SCENARIO_CALL(diffuse, h_in, h_out, d_data, d_spare, at->n, at->repeats, stream);
    cudaStreamSynchronize(stream);
    scenario_collect(&H_OUT);
}

// Notes whether the student's function has returned a graph to launch.
static bool has_graph(cudaGraphExec_t exec)
{
    scenario_note(HAS_GRAPH.name, &(int){exec != NULL}, sizeof(int));
    return exec != NULL;
}

static void run_capture_fork_and_join(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t stream = scenario_non_blocking("caller");
    float *d_a = scenario_buffer(&D_A), *d_b = scenario_buffer(&D_B), *d_c = scenario_buffer(&D_C);
    float *d_in = scenario_buffer(&D_IN), *d_out = scenario_buffer(&D_OUT);
    cudaGraphExec_t exec = STUDENT(capture_fork_and_join)(d_in, d_a, d_b, d_c, d_out, at->n);
    scenario_returned();
    if (!has_graph(exec))
        return;
    scenario_upload(&D_IN, &H_IN, stream);
    cudaGraphLaunch(exec, stream);
    scenario_fetch(&D_OUT, stream);
    scenario_upload(&D_IN, &SECOND_IN, stream);
    cudaGraphLaunch(exec, stream);
    scenario_download(SECOND_D_OUT.name, d_out, scenario_bytes(&D_OUT), stream);
    cudaGraphExecDestroy(exec);
}

static void run_sweep(const Case *at)
{
    scenario_begin("n = %d, rows = %d", at->n, at->repeats);
    cudaStream_t stream = scenario_non_blocking("stream");
    float *d_a = scenario_buffer(&D_A), *d_b = scenario_buffer(&D_B), *d_c = scenario_buffer(&D_C);
    float *d_in = scenario_buffer(&D_IN), *d_out = scenario_buffer(&D_ROWS),
          *factors = scenario_buffer(&FACTORS);
    scenario_upload(&D_IN, &H_IN, stream);
    SCENARIO_CALL(sweep, d_in, d_a, d_b, d_c, d_out, at->n, factors, at->repeats, stream);
    scenario_fetch(&D_ROWS, stream);
}

static void run_build_by_hand(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t stream = scenario_non_blocking("caller");
    float *h_in = scenario_buffer(&H_IN), *second_input = scenario_buffer(&SECOND_IN);
    float *h_out = scenario_buffer(&H_OUT), *h_side = scenario_buffer(&H_SIDE);
    float *d_x = scenario_buffer(&D_X), *d_y = scenario_buffer(&D_Y), *d_z = scenario_buffer(&D_Z);
    cudaGraphExec_t exec = STUDENT(build_by_hand)(h_in, h_out, h_side, d_x, d_y, d_z, at->n);
    scenario_returned();
    if (!has_graph(exec))
        return;
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    scenario_collect(&H_OUT);
    scenario_collect(&H_SIDE);

    memcpy(h_in, second_input, scenario_bytes(&H_IN));
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    scenario_read(SECOND_H_OUT.name, h_out, scenario_bytes(&H_OUT));
    scenario_read(SECOND_H_SIDE.name, h_side, scenario_bytes(&H_SIDE));
    cudaGraphExecDestroy(exec);
}

static void run_share_scratch(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t left = scenario_non_blocking("left"), right = scenario_non_blocking("right");
    float *d_in = scenario_buffer(&D_IN), *d_left = scenario_buffer(&D_LEFT),
          *d_right = scenario_buffer(&D_RIGHT);
    scenario_upload(&D_IN, &H_IN, left);
    SCENARIO_CALL(share_scratch, d_in, d_left, d_right, at->n, left, right);
    scenario_fetch(&D_LEFT, left);
    scenario_fetch(&D_RIGHT, right);
}

const LabScenario lab_scenarios[] = {
    {.snippets = SNIPPETS, .run_snippet = run_reference},
    {&REPLAY, run_diffuse},
    {&CAPTURE, run_capture_fork_and_join},
    {&UPDATE, run_sweep},
    {&BY_HAND, run_build_by_hand},
    {&SCRATCH, run_share_scratch},
    {0},
};

// How lab 0 calls the student's functions. suite.c judges what they do.
#include "runner/cases.h"
#include "table.h"

static void run_amplify(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t stream = scenario_non_blocking("stream");
    float *h_in = scenario_buffer(&H_IN), *h_out = scenario_buffer(&H_OUT);
    float *d_data = scenario_buffer(&D_DATA);
    SCENARIO_CALL(amplify, h_in, h_out, d_data, at->n, stream);
    cudaStreamSynchronize(stream);
    scenario_collect(&H_OUT);
}

static void run_filter_twice(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t left = scenario_non_blocking("left"), right = scenario_non_blocking("right");
    float *d_loud = scenario_buffer(&D_LOUD), *d_soft = scenario_buffer(&D_SOFT);
    float *d_in = scenario_upload(&D_IN, &H_IN, left);
    SCENARIO_CALL(filter_twice, d_in, d_loud, d_soft, at->n, left, right);
    scenario_fetch(&D_LOUD, left);
    scenario_fetch(&D_SOFT, right);
}

const LabScenario lab_scenarios[] = {
    {.exercise = &ROUND_TRIP, .run = run_amplify},
    {.exercise = &TWO_FILTERS, .run = run_filter_twice},
    {0},
};

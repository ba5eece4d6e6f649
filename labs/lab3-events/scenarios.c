// How lab 3 calls the student's functions. suite.c judges what they do.
#include "runner/cases.h"
#include "table.h"

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t s3, cudaEvent_t e);

void do_host_work(void)
{
    scenario_note(HOST_WORK, NULL, 0);
}

static void run_reference(int snippet)
{
    cudaEvent_t e;
    cudaEventCreate(&e);
    run_snippet(snippet, scenario_stream("s1", cudaStreamDefault), scenario_stream("s2", cudaStreamDefault),
                scenario_stream("s3", cudaStreamDefault), e);
    cudaEventDestroy(e);
}

static void run_time_kernels(const Case *at)
{
    scenario_begin("n = %d", at->n);
    float *h_in = scenario_buffer(&H_IN), *h_out = scenario_buffer(&H_OUT),
          *d_data = scenario_buffer(&D_DATA);
    cudaStream_t stream = scenario_stream("stream", cudaStreamDefault);
    scenario_clear(&D_EARLIER, scenario_stream("other", cudaStreamDefault));
    float milliseconds = STUDENT(time_kernels)(h_in, h_out, d_data, at->n, stream);
    scenario_returned();
    scenario_clear(&D_LATER, scenario_stream("another", cudaStreamDefault));
    scenario_note(MILLISECONDS.name, &milliseconds, sizeof milliseconds);
    scenario_collect(&H_OUT);
}

static void run_produce_and_consume(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t producer = scenario_non_blocking("producer"), consumer = scenario_non_blocking("consumer");
    float *d_mid = scenario_buffer(&D_MID), *d_side = scenario_buffer(&D_SIDE);
    float *d_out = scenario_buffer(&D_OUT), *d_in = scenario_upload(&D_IN, &H_IN, producer);
    SCENARIO_CALL(produce_and_consume, d_in, d_mid, d_side, d_out, at->n, producer, consumer);
    scenario_fetch(&D_SIDE, producer);
    scenario_fetch(&D_OUT, consumer);
}

static void run_fork_and_join(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t origin = scenario_non_blocking("origin");
    float *d_a = scenario_buffer(&D_A), *d_b = scenario_buffer(&D_B), *d_c = scenario_buffer(&D_C);
    float *d_out = scenario_buffer(&D_OUT), *d_in = scenario_upload(&D_IN, &H_IN, origin);
    SCENARIO_CALL(fork_and_join, d_in, d_a, d_b, d_c, d_out, at->n, origin);
    scenario_fetch(&D_OUT, origin);
}

static void run_pipeline(const Case *at)
{
    scenario_begin("n = %d, chunk = %d", at->n, at->chunk);
    float *h_in = scenario_buffer(&H_IN), *h_out = scenario_buffer(&H_OUT);
    float *d_in[2] = {scenario_buffer(&D_INS[0]), scenario_buffer(&D_INS[1])};
    float *d_out[2] = {scenario_buffer(&D_OUTS[0]), scenario_buffer(&D_OUTS[1])};
    SCENARIO_CALL(pipeline, h_in, h_out, at->n, at->chunk, d_in, d_out);
    scenario_collect(&H_OUT);
}

const LabScenario lab_scenarios[] = {
    {.snippets = SNIPPETS, .run_snippet = run_reference},
    {&TIMING, run_time_kernels},
    {&REPAIR, run_produce_and_consume},
    {&FORK, run_fork_and_join},
    {&PIPELINE, run_pipeline},
    {0},
};

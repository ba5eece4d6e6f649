// How lab 1 calls the student's functions. suite.c judges what they do.
#include "runner/cases.h"
#include "table.h"

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t non_blocking, int *h_value,
                 int *d_value);

void do_host_work(void)
{
    scenario_note(HOST_WORK, NULL, 0);
}

static void run_reference(int snippet)
{
    run_snippet(snippet, scenario_stream("s1", cudaStreamDefault), scenario_stream("s2", cudaStreamDefault),
                scenario_non_blocking("non_blocking"), scenario_pinned("h_value", sizeof(int)),
                scenario_device("d_value", sizeof(int)));
}

static void run_round_trip(const Case *at)
{
    scenario_begin("n = %d", at->n);
    float *x = scenario_buffer(&X), *y = scenario_buffer(&Y), *a = scenario_buffer(&FACTOR);
    SCENARIO_CALL(round_trip, x, y, at->n, *a);
    scenario_collect(&Y);
}

static void run_work_meanwhile(const Case *at)
{
    scenario_begin("n = %d", at->n);
    float *h_x = scenario_buffer(&H_X), *h_y = scenario_buffer(&H_Y);
    float *d_x = scenario_buffer(&D_X), *d_y = scenario_buffer(&D_Y), *a = scenario_buffer(&FACTOR);
    SCENARIO_CALL(work_meanwhile, h_x, h_y, d_x, d_y, at->n, *a);
    scenario_collect(&H_Y);
}

static Job new_job(const JobBuffers *buffers, const char *stream, const Case *at)
{
    Job job = {.n = buffer_length(&buffers->h_x, at)};
    job.h_x = scenario_buffer(&buffers->h_x);
    job.h_y = scenario_buffer(&buffers->h_y);
    job.d_x = scenario_buffer(&buffers->d_x);
    job.d_y = scenario_buffer(&buffers->d_y);
    job.stream = scenario_stream(stream, cudaStreamDefault);
    return job;
}

static void run_two_jobs(const Case *at)
{
    scenario_begin("n = %d", at->n);
    Job left = new_job(&LEFT, "left.stream", at), right = new_job(&RIGHT, "right.stream", at);
    SCENARIO_CALL(queue_two_jobs, left, right);
    cudaStreamSynchronize(left.stream);
    scenario_collect(&LEFT.h_y);
    cudaStreamSynchronize(right.stream);
    scenario_collect(&RIGHT.h_y);
}

static void run_beside_library(const Case *at)
{
    scenario_begin("n = %d", at->n);
    float *x = scenario_buffer(&X), *y = scenario_buffer(&SMOOTH_Y);
    float *d_x = scenario_buffer(&D_X), *d_y = scenario_buffer(&D_Y);
    scenario_clear(&D_OTHER, cudaStreamLegacy);
    SCENARIO_CALL(smooth_beside_library, x, y, d_x, d_y, at->n);
    scenario_collect(&SMOOTH_Y);
}

static void run_in_threads(const Case *at)
{
    scenario_begin("n = %d", at->n);
    float *h_x = scenario_buffer(&H_X), *h_y = scenario_buffer(&H_Y);
    float *d_x = scenario_buffer(&D_X), *d_y = scenario_buffer(&D_Y), *a = scenario_buffer(&FACTOR);
    scenario_clear(&D_OTHER, scenario_stream("other", cudaStreamDefault));
    SCENARIO_CALL(saxpy_in_threads, h_x, h_y, d_x, d_y, at->n, *a);
    scenario_collect(&H_Y);
}

const LabScenario lab_scenarios[] = {
    {.snippets = SNIPPETS, .run_snippet = run_reference},
    {&ROUND_TRIP, run_round_trip},
    {&MEANWHILE, run_work_meanwhile},
    {&TWO_JOBS, run_two_jobs},
    {&LIBRARY, run_beside_library},
    {&IN_THREADS, run_in_threads},
    {0},
};

// How lab 4 calls the student's functions. suite.c judges what they do.
#include "runner/cases.h"
#include "table.h"

enum { MAX_SNIPPET_STREAMS = 300 };

void run_snippet(int snippet, const cudaStream_t *s, cudaStream_t urgent);
void start_bulk_job(cudaStream_t stream);

static void make_streams(cudaStream_t *streams, int count)
{
    for (int i = 0; i < count; i++)
        streams[i] = scenario_non_blocking("streams[%d]", i);
}

static void run_reference(int snippet)
{
    static const int needed[SNIPPETS] = {40, MAX_SNIPPET_STREAMS, 7, 40, 1};
    cudaStream_t streams[MAX_SNIPPET_STREAMS], urgent;
    int least, greatest;
    make_streams(streams, needed[snippet - 1]);
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest);
    run_snippet(snippet, streams, urgent);
    cudaStreamDestroy(urgent);
}

static void run_fits(const Case *at)
{
    scenario_begin("gpu = %s", at->card.name);
    int *blocks = scenario_buffer(&BLOCKS_THAT_FIT), *kernels = scenario_buffer(&KERNELS_THAT_FIT);
    for (size_t i = 0; i < COUNT(KERNELS); i++) {
        blocks[i] = STUDENT(blocks_that_fit)(at->card.gpu, KERNELS[i]);
        scenario_returned();
        kernels[i] = STUDENT(kernels_that_fit)(at->card.gpu, KERNELS[i]);
        scenario_returned();
    }
    scenario_collect(&BLOCKS_THAT_FIT);
    scenario_collect(&KERNELS_THAT_FIT);
}

static void run_spread(const Case *at)
{
    scenario_begin("n = %d, %d registers", at->n, at->registers);
    scenario_registers("spread", at->registers);
    cudaStream_t stream = scenario_non_blocking("stream");
    float *d_out = scenario_buffer(&D_OUT), *d_in = scenario_upload(&D_IN, &H_IN, stream);
    SCENARIO_CALL(launch_spread, d_in, d_out, at->n, stream);
    scenario_fetch(&D_OUT, stream);
}

static void run_chain_case(const Case *at)
{
    int n = at->n;
    size_t bytes = n * sizeof(float);
    cudaStream_t streams[MAX_CHAINS];
    scenario_begin("chains = %d, steps = %d, n = %d", at->chains, at->steps, n);
    make_streams(streams, at->chains);
    float *h_in = scenario_buffer(&H_CHAINS), *h_out = scenario_buffer(&H_OUT),
          *d_data = scenario_buffer(&D_DATA);
    for (int c = 0; c < at->chains; c++)
        cudaMemcpyAsync(d_data + c * n, h_in + c * n, bytes, cudaMemcpyHostToDevice, streams[c]);
    SCENARIO_CALL(run_chains, d_data, n, at->chains, at->steps, streams);
    for (int c = 0; c < at->chains; c++)
        cudaMemcpyAsync(h_out + c * n, d_data + c * n, bytes, cudaMemcpyDeviceToHost, streams[c]);
    cudaDeviceSynchronize();
    scenario_read(D_DATA.name, h_out, scenario_bytes(&D_DATA));
}

static void run_request(const Case *at)
{
    scenario_begin("n = %d", at->n);
    cudaStream_t bulk = scenario_stream("bulk", cudaStreamDefault), origin = scenario_non_blocking("origin");
    start_bulk_job(bulk);
    float *d_request = scenario_upload(&D_REQUEST, &H_IN, origin);
    SCENARIO_CALL(answer_request, d_request, at->n, origin);
    scenario_fetch(&D_REQUEST, origin);
}

// The jobs lie one after another in d_in, and the second is the longest. Returns their total length.
static int make_jobs(Job *jobs, int count, int longest)
{
    int total = 0;
    for (int j = 0; j < count; j++) {
        jobs[j] = (Job){.first = total, .n = j == 1 ? longest : scenario_random(1, longest + 1)};
        total += jobs[j].n;
    }
    return total;
}

static void run_jobs(const Case *at)
{
    Job jobs[MAX_JOBS] = {0};
    scenario_begin("count = %d", at->jobs);
    int n = make_jobs(jobs, at->jobs, at->n);
    scenario_note(JOBS_NOTE, jobs, sizeof jobs);
    cudaStream_t origin = scenario_non_blocking("origin");
    float *d_scratch = scenario_device("d_scratch", at->jobs * MAX_JOB_BLOCKS * sizeof(float));
    float *d_sums = scenario_buffer(&D_SUMS), *d_total = scenario_buffer(&D_TOTAL);
    float *d_in = scenario_device(D_IN.name, n * sizeof(float));
    cudaMemcpyAsync(d_in, scenario_input(H_IN.name, n), n * sizeof(float), cudaMemcpyHostToDevice, origin);
    SCENARIO_CALL(sum_jobs, d_in, jobs, at->jobs, d_scratch, d_sums, d_total, origin);
    scenario_fetch(&D_SUMS, origin);
    scenario_fetch(&D_TOTAL, origin);
}

const LabScenario lab_scenarios[] = {
    {.snippets = SNIPPETS, .run_snippet = run_reference},
    {&FITS, run_fits},
    {&LAUNCH, run_spread},
    {&ISSUE_ORDER, run_chain_case},
    {&URGENT, run_request},
    {&SMALL_JOBS, run_jobs},
    {0},
};

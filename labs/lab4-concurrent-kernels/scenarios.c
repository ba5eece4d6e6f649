// How lab 4 calls the student's functions. suite.c judges what they do.
#include "cases.h"
#include "runner/scenario.h"

#include <stdio.h>

enum { MAX_CHAINS = 64, MAX_SNIPPET_STREAMS = 300, MAX_JOB_SIZE = MAX_JOB_BLOCKS * 256 };

// The first case of each list is the one that most reports will show.
static const struct {
    int n, registers;
} SPREADS[] = {{5000, 126}, {1, 126}, {2500, 168}, {1025, 255}, {3000, 72}, {2048, 32}};

static const struct {
    int chains, steps, n;
} CHAINS[] = {{32, 2, 100}, {1, 1, 1}, {5, 2, 256}, {9, 3, 300}, {MAX_CHAINS, 2, 1}};

static const int REQUESTS[] = {1000, 1};

static const struct {
    int count, longest;
} JOBS[] = {{20, MAX_JOB_SIZE}, {1, 1}, {3, 300}, {MAX_JOBS, 40}};

void run_snippet(int snippet, const cudaStream_t *s, cudaStream_t urgent);
void start_bulk_job(cudaStream_t stream);

static void make_streams(cudaStream_t *streams, int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "streams[%d]", i);
        streams[i] = scenario_stream(name, cudaStreamNonBlocking);
    }
}

static void run_reference(int snippet)
{
    static const int needed[SNIPPETS] = {40, MAX_SNIPPET_STREAMS, 7, 40, 1};
    cudaStream_t streams[MAX_SNIPPET_STREAMS], urgent;
    int least, greatest;
    scenario_begin_reference("snippet %d", snippet);
    make_streams(streams, needed[snippet - 1]);
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest);
    run_snippet(snippet, streams, urgent);
    cudaStreamDestroy(urgent);
    scenario_end();
}

static void run_predict(void)
{
    SCENARIO_ASK(predict, SNIPPETS);
    for (int snippet = 1; snippet <= SNIPPETS; snippet++)
        run_reference(snippet);
}

static void run_fits(void)
{
    for (size_t card = 0; card < COUNT(CARDS); card++) {
        Fit fits[COUNT(KERNELS)];
        scenario_begin("gpu = %s", CARDS[card].name);
        for (size_t i = 0; i < COUNT(KERNELS); i++) {
            fits[i].blocks = STUDENT(blocks_that_fit)(CARDS[card].gpu, KERNELS[i]);
            scenario_returned();
            fits[i].kernels = STUDENT(kernels_that_fit)(CARDS[card].gpu, KERNELS[i]);
            scenario_returned();
        }
        scenario_note("card", &card, sizeof card);
        scenario_note("fits", fits, sizeof fits);
        scenario_end();
    }
}

static float *upload(const char *name, int n, cudaStream_t stream)
{
    float *on_device = scenario_device(name, n * sizeof(float));
    cudaMemcpyAsync(on_device, scenario_input("h_in", n), n * sizeof(float), cudaMemcpyHostToDevice, stream);
    return on_device;
}

static void run_spreads(void)
{
    for (size_t i = 0; i < COUNT(SPREADS); i++) {
        int n = SPREADS[i].n, registers = SPREADS[i].registers;
        scenario_begin("n = %d, %d registers", n, registers);
        scenario_registers("spread", registers);
        scenario_note("registers", &registers, sizeof registers);
        cudaStream_t stream = scenario_stream("stream", cudaStreamNonBlocking);
        float *d_out = scenario_device("d_out", n * sizeof(float)), *d_in = upload("d_in", n, stream);
        SCENARIO_CALL(launch_spread, d_in, d_out, n, stream);
        scenario_download("d_out", d_out, n * sizeof(float), stream);
        scenario_end();
    }
}

static void run_chain_case(int chains, int steps, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t streams[MAX_CHAINS];
    make_streams(streams, chains);
    float *h_in = scenario_input("h_in", chains * n), *h_out = scenario_output("h_out", chains * n);
    float *d_data = scenario_device("d_data", chains * bytes);
    for (int c = 0; c < chains; c++)
        cudaMemcpyAsync(d_data + c * n, h_in + c * n, bytes, cudaMemcpyHostToDevice, streams[c]);
    SCENARIO_CALL(run_chains, d_data, n, chains, steps, streams);
    for (int c = 0; c < chains; c++)
        cudaMemcpyAsync(h_out + c * n, d_data + c * n, bytes, cudaMemcpyDeviceToHost, streams[c]);
    cudaDeviceSynchronize();
    scenario_read("d_data", h_out, chains * bytes);
}

static void run_chain_cases(void)
{
    for (size_t i = 0; i < COUNT(CHAINS); i++) {
        scenario_begin("chains = %d, steps = %d, n = %d", CHAINS[i].chains, CHAINS[i].steps, CHAINS[i].n);
        scenario_note("steps", &CHAINS[i].steps, sizeof(int));
        run_chain_case(CHAINS[i].chains, CHAINS[i].steps, CHAINS[i].n);
        scenario_end();
    }
}

static void run_requests(void)
{
    for (size_t i = 0; i < COUNT(REQUESTS); i++) {
        int n = REQUESTS[i];
        scenario_begin("n = %d", n);
        cudaStream_t bulk = scenario_stream("bulk", cudaStreamDefault);
        cudaStream_t origin = scenario_stream("origin", cudaStreamNonBlocking);
        start_bulk_job(bulk);
        float *d_request = upload("d_request", n, origin);
        SCENARIO_CALL(answer_request, d_request, n, origin);
        scenario_download("d_request", d_request, n * sizeof(float), origin);
        scenario_end();
    }
}

// The jobs lie one after another in d_in, and the second is the longest. Returns their total length.
static int make_jobs(Job *jobs, int count, int longest)
{
    int total = 0;
    for (int j = 0; j < count; j++) {
        jobs[j] = (Job){total, j == 1 ? longest : scenario_random(1, longest + 1)};
        total += jobs[j].n;
    }
    return total;
}

static void run_jobs(void)
{
    for (size_t i = 0; i < COUNT(JOBS); i++) {
        int count = JOBS[i].count;
        Job jobs[MAX_JOBS] = {0};
        scenario_begin("count = %d", count);
        int n = make_jobs(jobs, count, JOBS[i].longest);
        scenario_note("count", &count, sizeof count);
        scenario_note("jobs", jobs, sizeof jobs);
        cudaStream_t origin = scenario_stream("origin", cudaStreamNonBlocking);
        float *d_scratch = scenario_device("d_scratch", count * MAX_JOB_BLOCKS * sizeof(float));
        float *d_sums = scenario_device("d_sums", count * sizeof(float));
        float *d_total = scenario_device("d_total", sizeof(float)), *d_in = upload("d_in", n, origin);
        SCENARIO_CALL(sum_jobs, d_in, jobs, count, d_scratch, d_sums, d_total, origin);
        scenario_download("d_sums", d_sums, count * sizeof(float), origin);
        scenario_download("d_total", d_total, sizeof(float), origin);
        scenario_end();
    }
}

void (*const lab_exercises[])(void) = {run_predict,  run_fits, run_spreads, run_chain_cases,
                                       run_requests, run_jobs, NULL};

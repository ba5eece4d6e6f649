// How lab 3 calls the student's functions. suite.c judges what they do.
#include "lab3.h"
#include "runner/scenario.h"

// The first size is the one that most reports will show.
static const int SIZES[] = {1000, 1, 4096};

static const struct {
    int n, chunk;
} PIPELINES[] = {{1000, 256}, {1, 256}, {512, 256}, {2101, 300}, {36, 4}};

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t s3, cudaEvent_t e);

void do_host_work(void)
{
    scenario_note("do_host_work", NULL, 0);
}

static void run_predict(void)
{
    SCENARIO_ASK(predict, SNIPPETS);
    for (int snippet = 1; snippet <= SNIPPETS; snippet++) {
        cudaEvent_t e;
        scenario_begin_reference("snippet %d", snippet);
        cudaEventCreate(&e);
        run_snippet(snippet, scenario_stream("s1", cudaStreamDefault),
                    scenario_stream("s2", cudaStreamDefault), scenario_stream("s3", cudaStreamDefault), e);
        cudaEventDestroy(e);
        scenario_end();
    }
}

// Work in a blocking stream of its own, which shares nothing with the student's.
static void keep_busy(const char *stream, const char *buffer)
{
    enum { BYTES = 4096 };
    cudaMemsetAsync(scenario_device(buffer, BYTES), 0, BYTES, scenario_stream(stream, cudaStreamDefault));
}

static void run_time_kernels(int n)
{
    size_t bytes = n * sizeof(float);
    float *h_in = scenario_input("h_in", n), *h_out = scenario_output("h_out", n);
    float *d_data = scenario_device("d_data", bytes);
    cudaStream_t stream = scenario_stream("stream", cudaStreamDefault);
    keep_busy("other", "d_earlier");
    float milliseconds = STUDENT(time_kernels)(h_in, h_out, d_data, n, stream);
    scenario_returned();
    keep_busy("another", "d_later");
    scenario_note("milliseconds", &milliseconds, sizeof milliseconds);
    scenario_read("h_out", h_out, bytes);
}

static float *upload(const char *name, int n, cudaStream_t stream)
{
    float *on_device = scenario_device(name, n * sizeof(float));
    cudaMemcpyAsync(on_device, scenario_input("h_in", n), n * sizeof(float), cudaMemcpyHostToDevice, stream);
    return on_device;
}

static void run_produce_and_consume(int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t producer = scenario_stream("producer", cudaStreamNonBlocking);
    cudaStream_t consumer = scenario_stream("consumer", cudaStreamNonBlocking);
    float *d_mid = scenario_device("d_mid", bytes), *d_side = scenario_device("d_side", bytes);
    float *d_out = scenario_device("d_out", bytes), *d_in = upload("d_in", n, producer);
    SCENARIO_CALL(produce_and_consume, d_in, d_mid, d_side, d_out, n, producer, consumer);
    scenario_download("d_side", d_side, bytes, producer);
    scenario_download("d_out", d_out, bytes, consumer);
}

static void run_fork_and_join(int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t origin = scenario_stream("origin", cudaStreamNonBlocking);
    float *d_a = scenario_device("d_a", bytes), *d_b = scenario_device("d_b", bytes),
          *d_c = scenario_device("d_c", bytes);
    float *d_out = scenario_device("d_out", bytes), *d_in = upload("d_in", n, origin);
    SCENARIO_CALL(fork_and_join, d_in, d_a, d_b, d_c, d_out, n, origin);
    scenario_download("d_out", d_out, bytes, origin);
}

static void at_each_size(void (*run)(int n))
{
    for (size_t i = 0; i < COUNT(SIZES); i++) {
        scenario_begin("n = %d", SIZES[i]);
        run(SIZES[i]);
        scenario_end();
    }
}

static void run_timings(void)
{
    at_each_size(run_time_kernels);
}

static void run_repairs(void)
{
    at_each_size(run_produce_and_consume);
}

static void run_forks(void)
{
    at_each_size(run_fork_and_join);
}

static void run_pipelines(void)
{
    for (size_t i = 0; i < COUNT(PIPELINES); i++) {
        int n = PIPELINES[i].n, chunk = PIPELINES[i].chunk;
        size_t bytes = chunk * sizeof(float);
        scenario_begin("n = %d, chunk = %d", n, chunk);
        scenario_note("chunk", &chunk, sizeof chunk);
        float *h_in = scenario_input("h_in", n), *h_out = scenario_output("h_out", n);
        float *d_in[2] = {scenario_device("d_in[0]", bytes), scenario_device("d_in[1]", bytes)};
        float *d_out[2] = {scenario_device("d_out[0]", bytes), scenario_device("d_out[1]", bytes)};
        SCENARIO_CALL(pipeline, h_in, h_out, n, chunk, d_in, d_out);
        scenario_read("h_out", h_out, n * sizeof(float));
        scenario_end();
    }
}

void (*const lab_exercises[])(void) = {run_predict, run_timings, run_repairs, run_forks, run_pipelines, NULL};

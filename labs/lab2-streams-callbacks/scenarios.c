// How lab 2 calls the student's functions. suite.c judges what they do.
#include "lab2.h"
#include "notes.h"
#include "recode_reference.h"
#include "runner/scenario.h"

// Few codes, so that many elements match.
enum { CODES = 5 };

// The first of each is the one that most reports will show. Then come one element, fewer chunks than streams,
// and many more.
static const int SIZES[] = {1000, 1, 4096};
static const Shape SHAPES[] = {{1200, 256, 2}, {1, 256, 2}, {512, 256, 4}, {2101, 300, 3}, {36, 4, 4}};

static const char *const STREAMS[MOST_STREAMS] = {"streams[0]", "streams[1]", "streams[2]", "streams[3]"};

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t s3, void *h_a, void *d_a,
                 void *d_b, size_t bytes);

void do_host_work(void)
{
    scenario_note("do_host_work", NULL, 0);
}

void chunk_done(int index, int count)
{
    scenario_note("chunk_done", &(ChunkReport){index, count}, sizeof(ChunkReport));
}

static void run_predict(void)
{
    enum { BYTES = 256 };
    SCENARIO_ASK(predict, SNIPPETS);
    for (int snippet = 1; snippet <= SNIPPETS; snippet++) {
        scenario_begin_reference("snippet %d", snippet);
        run_snippet(snippet, scenario_stream("s1", cudaStreamDefault),
                    scenario_stream("s2", cudaStreamDefault), scenario_stream("s3", cudaStreamDefault),
                    scenario_pinned("h_a", BYTES), scenario_device("d_a", BYTES),
                    scenario_device("d_b", BYTES), BYTES);
        scenario_end();
    }
}

// Fills `values` with numbers below `limit`, and notes them under `name`.
static int *randomize(const char *name, int *values, int count, int limit)
{
    for (int i = 0; i < count; i++)
        values[i] = scenario_random(0, limit);
    scenario_note(name, values, count * sizeof(int));
    return values;
}

// The copy is from pinned memory, so it is complete on return.
static int *upload(const char *name, const int *pinned, int count)
{
    int *on_device = scenario_device(name, count * sizeof(int));
    cudaMemcpy(on_device, pinned, count * sizeof(int), cudaMemcpyHostToDevice);
    return on_device;
}

static int *new_table(void)
{
    return randomize("table", scenario_pinned("table", RECODE_ENTRIES * sizeof(int)), RECODE_ENTRIES, CODES);
}

static void run_round_trips(void)
{
    for (size_t i = 0; i < COUNT(SIZES); i++) {
        int n = SIZES[i];
        size_t bytes = n * sizeof(int);
        scenario_begin("n = %d", n);
        scenario_note("shape", &(Shape){n, n, 1}, sizeof(Shape));
        int *in = randomize("input", scenario_pageable("in", bytes), n, RECODE_ENTRIES);
        int *out = scenario_pageable("out", bytes), *d_data = scenario_device("d_data", bytes);
        int *d_table = upload("d_table", new_table(), RECODE_ENTRIES);
        cudaStream_t stream = scenario_stream("stream", cudaStreamNonBlocking);
        SCENARIO_CALL(round_trip, in, out, d_data, n, d_table, stream);
        scenario_read("output", out, bytes);
        scenario_end();
    }
}

// One counter for each chunk, or for each stream.
static size_t counter_bytes(Shape shape)
{
    return (shape_chunks(shape) > shape.streams ? shape_chunks(shape) : shape.streams) * sizeof(int);
}

static void set_wanted(Job *job, int wanted)
{
    job->wanted = wanted;
    scenario_note("wanted", &wanted, sizeof wanted);
}

static void wait_for_streams(const Job *job)
{
    for (int s = 0; s < job->stream_count; s++)
        cudaStreamSynchronize(job->streams[s]);
}

static void run_report(Shape shape, Job *job)
{
    int *h_in = randomize("input", scenario_pinned("h_in", shape.n * sizeof(int)), shape.n, CODES);
    int *d_data = upload("d_data", h_in, shape.n);
    int *d_counts = scenario_device("d_counts", counter_bytes(shape));
    int *h_counts = scenario_pinned("h_counts", counter_bytes(shape));
    set_wanted(job, h_in[shape.n - 1]);
    SCENARIO_CALL(report_counts, job, d_data, d_counts, h_counts);
    wait_for_streams(job);
}

static void run_pipeline(Shape shape, Job *job)
{
    size_t bytes = shape.n * sizeof(int);
    int *h_in = randomize("input", scenario_pinned("h_in", bytes), shape.n, RECODE_ENTRIES);
    int *h_out = scenario_pinned("h_out", bytes), *d_data = scenario_device("d_data", bytes);
    int *d_counts = scenario_device("d_counts", counter_bytes(shape));
    int *h_counts = scenario_pinned("h_counts", counter_bytes(shape));
    const int *table = new_table();
    job->d_table = upload("d_table", table, RECODE_ENTRIES);
    set_wanted(job, table[h_in[shape.n - 1]]);
    int count = STUDENT(pipeline)(job, h_in, h_out, d_data, d_counts, h_counts);
    scenario_returned();
    scenario_note("count", &count, sizeof count);
    scenario_read("output", h_out, bytes);
}

static void run_staged(Shape shape, Job *job)
{
    static int *h_stage[MOST_STREAMS], *d_stage[MOST_STREAMS];
    size_t bytes = shape.n * sizeof(int);
    int *in = randomize("input", scenario_pageable("in", bytes), shape.n, RECODE_ENTRIES);
    int *out = scenario_pageable("out", bytes);
    for (int s = 0; s < MOST_STREAMS; s++) {
        h_stage[s] = s < shape.streams ? scenario_pinned(H_STAGES[s], shape.chunk * sizeof(int)) : NULL;
        d_stage[s] = s < shape.streams ? scenario_device(D_STAGES[s], shape.chunk * sizeof(int)) : NULL;
    }
    job->d_table = upload("d_table", new_table(), RECODE_ENTRIES);
    SCENARIO_CALL(staged_pipeline, job, in, out, h_stage, d_stage);
    wait_for_streams(job);
    scenario_read("output", out, bytes);
}

static void in_each_shape(void (*run)(Shape shape, Job *job))
{
    for (size_t i = 0; i < COUNT(SHAPES); i++) {
        Shape shape = SHAPES[i];
        scenario_begin("n = %d, chunk = %d, %d streams", shape.n, shape.chunk, shape.streams);
        scenario_note("shape", &shape, sizeof shape);
        cudaStream_t streams[MOST_STREAMS] = {0};
        for (int s = 0; s < shape.streams; s++)
            streams[s] = scenario_stream(STREAMS[s], cudaStreamNonBlocking);
        Job job = {.n = shape.n, .chunk = shape.chunk, .streams = streams, .stream_count = shape.streams};
        run(shape, &job);
        scenario_end();
    }
}

static void run_reports(void)
{
    in_each_shape(run_report);
}

static void run_pipelines(void)
{
    in_each_shape(run_pipeline);
}

static void run_staged_pipelines(void)
{
    in_each_shape(run_staged);
}

void (*const lab_exercises[])(void) = {run_predict,   run_round_trips,      run_reports,
                                       run_pipelines, run_staged_pipelines, NULL};

// How lab 2 calls the student's functions. suite.c judges what they do.
#include "runner/cases.h"
#include "table.h"

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t s3, void *h_a, void *d_a,
                 void *d_b, size_t bytes);

void do_host_work(void)
{
    scenario_note(HOST_WORK, NULL, 0);
}

void chunk_done(int index, int count)
{
    scenario_note(CHUNK_DONE, &(ChunkReport){.index = index, .count = count}, sizeof(ChunkReport));
}

static void run_reference(int snippet)
{
    enum { BYTES = 256 };
    run_snippet(snippet, scenario_stream("s1", cudaStreamDefault), scenario_stream("s2", cudaStreamDefault),
                scenario_stream("s3", cudaStreamDefault), scenario_pinned("h_a", BYTES),
                scenario_device("d_a", BYTES), scenario_device("d_b", BYTES), BYTES);
}

// The copy is from pinned memory, so it is complete on return.
static int *upload(const Buffer *to, const Buffer *from)
{
    int *pinned = scenario_buffer(from), *on_device = scenario_buffer(to);
    cudaMemcpy(on_device, pinned, scenario_bytes(from), cudaMemcpyHostToDevice);
    return on_device;
}

static void run_round_trip(const Case *at)
{
    scenario_begin("n = %d", at->n);
    int *in = scenario_buffer(&IN), *out = scenario_buffer(&OUT), *d_data = scenario_buffer(&D_DATA);
    int *d_table = upload(&D_TABLE, &TABLE);
    cudaStream_t stream = scenario_non_blocking("stream");
    SCENARIO_CALL(round_trip, in, out, d_data, at->n, d_table, stream);
    scenario_collect(&OUT);
}

// It lasts until the scenario ends, since the student's callbacks may read it.
static Job *begin_job(const Case *at)
{
    static cudaStream_t streams[MOST_STREAMS];
    static Job job;
    scenario_begin("n = %d, chunk = %d, %d streams", at->n, at->chunk, at->streams);
    for (int s = 0; s < MOST_STREAMS; s++)
        streams[s] = s < at->streams ? scenario_non_blocking("streams[%d]", s) : NULL;
    job = (Job){.n = at->n, .chunk = at->chunk, .streams = streams, .stream_count = at->streams};
    return &job;
}

static void set_wanted(Job *job, int wanted)
{
    job->wanted = wanted;
    scenario_note(WANTED.name, &wanted, sizeof wanted);
}

static void wait_for_streams(const Job *job)
{
    for (int s = 0; s < job->stream_count; s++)
        cudaStreamSynchronize(job->streams[s]);
}

static void run_reports(const Case *at)
{
    Job *job = begin_job(at);
    int *h_in = scenario_buffer(&H_CODES), *d_data = upload(&D_DATA, &H_CODES);
    int *d_counts = scenario_buffer(&D_COUNTS), *h_counts = scenario_buffer(&H_COUNTS);
    set_wanted(job, h_in[at->n - 1]);
    SCENARIO_CALL(report_counts, job, d_data, d_counts, h_counts);
    wait_for_streams(job);
}

static void run_pipeline(const Case *at)
{
    Job *job = begin_job(at);
    int *h_in = scenario_buffer(&H_IN), *h_out = scenario_buffer(&H_OUT), *d_data = scenario_buffer(&D_DATA);
    int *d_counts = scenario_buffer(&D_COUNTS), *h_counts = scenario_buffer(&H_COUNTS);
    const int *table = scenario_buffer(&TABLE);
    job->d_table = upload(&D_TABLE, &TABLE);
    set_wanted(job, table[h_in[at->n - 1]]);
    int matches = STUDENT(pipeline)(job, h_in, h_out, d_data, d_counts, h_counts);
    scenario_returned();
    scenario_note(MATCHES.name, &matches, sizeof matches);
    scenario_collect(&H_OUT);
}

static void run_staged(const Case *at)
{
    static int *h_stage[MOST_STREAMS], *d_stage[MOST_STREAMS];
    Job *job = begin_job(at);
    int *in = scenario_buffer(&IN), *out = scenario_buffer(&OUT);
    for (int s = 0; s < MOST_STREAMS; s++) {
        h_stage[s] = s < at->streams ? scenario_buffer(&H_STAGE[s]) : NULL;
        d_stage[s] = s < at->streams ? scenario_buffer(&D_STAGE[s]) : NULL;
    }
    job->d_table = upload(&D_TABLE, &TABLE);
    SCENARIO_CALL(staged_pipeline, job, in, out, h_stage, d_stage);
    wait_for_streams(job);
    scenario_collect(&OUT);
}

const LabScenario lab_scenarios[] = {
    {.snippets = SNIPPETS, .run_snippet = run_reference},
    {&PINNING, run_round_trip},
    {&REPORTS, run_reports},
    {&PIPELINE, run_pipeline},
    {&STAGING, run_staged},
    {0},
};

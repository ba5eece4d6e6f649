// Lab 2: streams and callbacks. The reference solution; README.md says why it is right.
#include "lab2.h"

Answer predict(int snippet)
{
    switch (snippet) {
    case 1: return UNORDERED;
    case 2: return ORDERED;
    case 3: return UNORDERED;
    case 4: return UNORDERED;
    case 5: return ORDERED;
    default: return UNANSWERED;
    }
}

void round_trip(const int *in, int *out, int *d_data, int n, const int *d_table, cudaStream_t stream)
{
    size_t bytes = n * sizeof(int);
    int *h_data;
    cudaMallocHost(&h_data, bytes);
    memcpy(h_data, in, bytes);

    cudaMemcpyAsync(d_data, h_data, bytes, cudaMemcpyHostToDevice, stream);
    recode<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n, d_table);
    cudaMemcpyAsync(h_data, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    do_host_work();
    cudaStreamSynchronize(stream);

    memcpy(out, h_data, bytes);
    cudaFreeHost(h_data);
}

static int chunk_count(const Job *job)
{
    return (job->n + job->chunk - 1) / job->chunk;
}

static int chunk_length(const Job *job, int c)
{
    int left = job->n - c * job->chunk;
    return left < job->chunk ? left : job->chunk;
}

typedef struct {
    int index;
    const int *h_count;
} Report;

// The callback owns its argument.
static void send_report(void *data)
{
    Report *report = (Report *)data;
    chunk_done(report->index, *report->h_count);
    free(report);
}

void report_counts(const Job *job, const int *d_data, int *d_counts, int *h_counts)
{
    for (int c = 0; c < chunk_count(job); c++) {
        cudaStream_t stream = job->streams[c % job->stream_count];
        int first = c * job->chunk, length = chunk_length(job, c);
        cudaMemsetAsync(&d_counts[c], 0, sizeof(int), stream);
        count_matches<<<blocks_for(length), THREADS, 0, stream>>>(d_data + first, length, job->wanted,
                                                                  &d_counts[c]);
        cudaMemcpyAsync(&h_counts[c], &d_counts[c], sizeof(int), cudaMemcpyDeviceToHost, stream);

        Report *report = (Report *)malloc(sizeof *report);
        *report = {c, &h_counts[c]};
        cudaLaunchHostFunc(stream, send_report, report);
    }
}

// Each stream has a counter of its own, so stream order alone puts the clearing first and the download last.
int pipeline(const Job *job, const int *h_in, int *h_out, int *d_data, int *d_counts, int *h_counts)
{
    for (int s = 0; s < job->stream_count; s++)
        cudaMemsetAsync(&d_counts[s], 0, sizeof(int), job->streams[s]);

    for (int c = 0; c < chunk_count(job); c++) {
        int s = c % job->stream_count, first = c * job->chunk, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        size_t bytes = length * sizeof(int);
        int *d_chunk = d_data + first;
        cudaMemcpyAsync(d_chunk, h_in + first, bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_chunk, length, job->d_table);
        count_matches<<<blocks_for(length), THREADS, 0, stream>>>(d_chunk, length, job->wanted, &d_counts[s]);
        cudaMemcpyAsync(h_out + first, d_chunk, bytes, cudaMemcpyDeviceToHost, stream);
    }

    for (int s = 0; s < job->stream_count; s++)
        cudaMemcpyAsync(&h_counts[s], &d_counts[s], sizeof(int), cudaMemcpyDeviceToHost, job->streams[s]);
    int total = 0;
    for (int s = 0; s < job->stream_count; s++) {
        cudaStreamSynchronize(job->streams[s]);
        total += h_counts[s];
    }
    return total;
}

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} HostCopy;

static void run_host_copy(void *data)
{
    HostCopy *copy = (HostCopy *)data;
    memcpy(copy->to, copy->from, copy->bytes);
    free(copy);
}

// A memcpy that takes its turn in a stream.
static void queue_host_copy(void *to, const void *from, size_t bytes, cudaStream_t stream)
{
    HostCopy *copy = (HostCopy *)malloc(sizeof *copy);
    *copy = {to, from, bytes};
    cudaLaunchHostFunc(stream, run_host_copy, copy);
}

// Only stream s ever touches h_stage[s] and d_stage[s], so stream order makes their reuse safe.
void staged_pipeline(const Job *job, const int *in, int *out, int *const h_stage[], int *const d_stage[])
{
    for (int c = 0; c < chunk_count(job); c++) {
        int s = c % job->stream_count, first = c * job->chunk, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        size_t bytes = length * sizeof(int);
        queue_host_copy(h_stage[s], in + first, bytes, stream);
        cudaMemcpyAsync(d_stage[s], h_stage[s], bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_stage[s], length, job->d_table);
        cudaMemcpyAsync(h_stage[s], d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
        queue_host_copy(out + first, h_stage[s], bytes, stream);
    }
}

// The download is queued behind the callback that needs it.
// exercise: 3
// score: 0
// expect: the count never gets from a kernel to your host code
#include "lab2.h"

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

        Report *report = (Report *)malloc(sizeof *report);
        *report = {c, &h_counts[c]};
        cudaLaunchHostFunc(stream, send_report, report);
        cudaMemcpyAsync(&h_counts[c], &d_counts[c], sizeof(int), cudaMemcpyDeviceToHost, stream);
    }
}

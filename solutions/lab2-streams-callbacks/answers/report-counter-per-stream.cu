// A counter for each stream: the callback holds back the next download into it.
// exercise: 3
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
    delete report;
}

void report_counts(const Job *job, const int *d_data, int *d_counts, int *h_counts)
{
    for (int c = 0; c < chunk_count(job); c++) {
        int s = c % job->stream_count;
        cudaStream_t stream = job->streams[s];
        int first = c * job->chunk, length = chunk_length(job, c);
        cudaMemsetAsync(&d_counts[s], 0, sizeof(int), stream);
        count_matches<<<blocks_for(length), THREADS, 0, stream>>>(d_data + first, length, job->wanted,
                                                                  &d_counts[s]);
        cudaMemcpyAsync(&h_counts[s], &d_counts[s], sizeof(int), cudaMemcpyDeviceToHost, stream);

        Report *report = new Report{c, &h_counts[s]};
        cudaLaunchHostFunc(stream, send_report, report);
    }
}

// Lab 2: streams and callbacks. The handout is README.md, in this folder. Grade with `make lab2 grade`.
#include "lab2.h"

// Exercise 1. In each snippet of the handout, does CUDA promise that the first operation finishes before the
// last one starts?
Answer predict(int snippet)
{
    // TODO: Replace each UNANSWERED with ORDERED or UNORDERED.
    switch (snippet) {
    case 1: return UNANSWERED;
    case 2: return UNANSWERED;
    case 3: return UNANSWERED;
    case 4: return UNANSWERED;
    case 5: return UNANSWERED;
    default: return UNANSWERED;
    }
}

// Exercise 2. Computes out = recode(in). Both are pageable and hold n ints, and so does d_data.
void round_trip(const int *in, int *out, int *d_data, int n, const int *d_table, cudaStream_t stream)
{
    // TODO: These copies hold up the host, so its own work starts too late. Let that work overlap the upload,
    // the kernel and the download. Release whatever you pin.
    size_t bytes = n * sizeof(int);
    cudaMemcpyAsync(d_data, in, bytes, cudaMemcpyHostToDevice, stream);
    recode<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n, d_table);
    cudaMemcpyAsync(out, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    do_host_work();
    cudaStreamSynchronize(stream);
}

// How many chunks the job has.
static int chunk_count(const Job *job)
{
    return (job->n + job->chunk - 1) / job->chunk;
}

// How many elements chunk c has. The first of them is element c * job->chunk.
static int chunk_length(const Job *job, int c)
{
    int left = job->n - c * job->chunk;
    return left < job->chunk ? left : job->chunk;
}

typedef struct {
    int index;
    int *count;
} Report;

static void send_report(void *data)
{
    Report *report = (Report *)data;
    int count = 0;
    cudaMemcpy(&count, report->count, sizeof(int), cudaMemcpyDeviceToHost);
    chunk_done(report->index, count);
}

// Exercise 3. Counts the matches in each chunk of d_data, and has a callback report each count.
// d_counts and h_counts have room for one int for each chunk.
void report_counts(const Job *job, const int *d_data, int *d_counts, int *h_counts)
{
    // TODO: The way that send_report gets its count is wrong, and so is the way that it gets its argument.
    // Repair both. The host must not wait.
    for (int c = 0; c < chunk_count(job); c++) {
        cudaStream_t stream = job->streams[c % job->stream_count];
        int first = c * job->chunk, length = chunk_length(job, c);
        cudaMemsetAsync(&d_counts[c], 0, sizeof(int), stream);
        count_matches<<<blocks_for(length), THREADS, 0, stream>>>(d_data + first, length, job->wanted,
                                                                  &d_counts[c]);
        Report report = {c, &d_counts[c]};
        cudaLaunchHostFunc(stream, send_report, &report);
    }
}

// Exercise 4. h_in, h_out and d_data hold job->n ints. d_counts and h_counts have room for one int for each
// chunk, or for each stream.
int pipeline(const Job *job, const int *h_in, int *h_out, int *d_data, int *d_counts, int *h_counts)
{
    // TODO: Compute h_out = recode(h_in), a chunk at a time, and return how many of the results equal
    // job->wanted. Each chunk must be free to overlap the next. Return with h_out complete.
    return 0;
}

// Exercise 5. `in` and `out` are pageable and hold job->n ints. There is an h_stage and a d_stage for each
// stream, of job->chunk ints each. After the return, the caller waits for job->streams and reads `out`.
void staged_pipeline(const Job *job, const int *in, int *out, int *const h_stage[], int *const d_stage[])
{
    // TODO: Compute out = recode(in) through the staging buffers, and pin nothing more. Each chunk must be
    // free to overlap the next. The host must not wait.
}

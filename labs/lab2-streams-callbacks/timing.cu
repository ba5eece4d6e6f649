// `make lab2 run`: your pipeline at full size, beside the serial version and the floor that the bus sets.
// `make lab2 run CHUNKS=64 STREAMS=3` tries another shape.
#include "timing.cuh"

namespace timing
{

enum { N = 64 << 20, DEFAULT_CHUNKS = 16, DEFAULT_STREAMS = 4, MOST_CHUNKS = 4096, MOST_STREAMS = 32 };
enum { CODES = 5, WANTED = 3 };

static const size_t BYTES = N * sizeof(int);

static int table[RECODE_ENTRIES];
static int *h_in, *h_out, *h_counts, *d_data, *d_spare, *d_counts, *d_table, *expected;
static cudaStream_t streams[MOST_STREAMS];
static Job job;
static int count;

// A number from the environment, where `make` puts those of its command line.
static int setting(const char *name, int usual, int least, int most)
{
    const char *text = getenv(name);
    if (text == NULL)
        return usual;
    char *end;
    long value = strtol(text, &end, 10);
    if (*end != '\0' || value < least || value > most) {
        fprintf(stderr, "%s must be a number from %d to %d.\n", name, least, most);
        exit(TIMING_WRONG);
    }
    return (int)value;
}

static void allocate(int stream_count)
{
    expected = (int *)malloc(BYTES);
    cudaMallocHost(&h_in, BYTES);
    cudaMallocHost(&h_out, BYTES);
    cudaMallocHost(&h_counts, MOST_CHUNKS * sizeof(int));
    cudaMalloc(&d_data, BYTES);
    cudaMalloc(&d_spare, BYTES);
    cudaMalloc(&d_counts, MOST_CHUNKS * sizeof(int));
    cudaMalloc(&d_table, sizeof table);
    for (int s = 0; s < stream_count; s++)
        cudaStreamCreateWithFlags(&streams[s], cudaStreamNonBlocking);
    timing_require(expected != NULL, "allocating");
}

static void make_input(void)
{
    for (int i = 0; i < RECODE_ENTRIES; i++)
        table[i] = (i + 1) % CODES;
    for (int i = 0; i < N; i++)
        h_in[i] = i % 251;
    recode_reference(h_in, expected, N, table);
    cudaMemcpy(d_table, table, sizeof table, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
}

static void run_serial(void)
{
    cudaMemset(d_counts, 0, sizeof(int));
    cudaMemcpy(d_data, h_in, BYTES, cudaMemcpyHostToDevice);
    recode<<<blocks_for(N), THREADS>>>(d_data, N, d_table);
    count_matches<<<blocks_for(N), THREADS>>>(d_data, N, WANTED, d_counts);
    cudaMemcpy(h_out, d_data, BYTES, cudaMemcpyDeviceToHost);
    cudaMemcpy(&count, d_counts, sizeof(int), cudaMemcpyDeviceToHost);
}

// No pipeline can beat this: the same bytes each way, all at once, and no kernel.
static void run_floor(void)
{
    cudaMemcpyAsync(d_data, h_in, BYTES, cudaMemcpyHostToDevice, streams[0]);
    cudaMemcpyAsync(h_out, d_spare, BYTES, cudaMemcpyDeviceToHost, streams[1]);
}

static void run_pipeline(void)
{
    count = pipeline(&job, h_in, h_out, d_data, d_counts, h_counts);
}

static double checked_row(const char *label, void (*run)(void))
{
    memset(h_out, 0xFF, BYTES);
    count = -1;
    double milliseconds = timing_row(label, run);
    timing_require(
        memcmp(h_out, expected, BYTES) == 0 && count == count_matches_reference(expected, N, WANTED), label);
    return milliseconds;
}

static void measure(void)
{
    int chunks = setting("CHUNKS", DEFAULT_CHUNKS, 1, MOST_CHUNKS);
    int stream_count = setting("STREAMS", DEFAULT_STREAMS, 2, MOST_STREAMS);
    char title[80];
    snprintf(title, sizeof title, "Exercise 4 on 256 MiB, in %d chunks over %d streams.", chunks,
             stream_count);
    timing_begin(title);
    allocate(stream_count);
    make_input();
    job = {N, (N + chunks - 1) / chunks, d_table, WANTED, streams, stream_count};

    double serial = checked_row("upload, kernels and download in turn", run_serial);
    double copies = timing_row("the floor: both copies at once, no kernel", run_floor);
    double yours = checked_row("your pipeline", run_pipeline);
    printf("\nYour pipeline is %.2f times as fast as the serial version, and takes %.0f%% of the floor's "
           "time.\n",
           serial / yours, 100 * yours / copies);
}

} // namespace timing

void do_host_work(void)
{
}

void chunk_done(int, int)
{
}

int main(void)
{
    timing::measure();
    return 0;
}

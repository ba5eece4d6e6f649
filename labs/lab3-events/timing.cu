// `make lab3 run`: your pipeline at full size, beside the same work done one step at a time.
#include "timing.cuh"

#include <string.h>

namespace timing
{

enum { N = 64 << 20, CHUNK = 2 << 20 };

static float *h_in, *h_out, *d_all, *d_in[2], *d_out[2];

static void run_serial(void)
{
    cudaMemcpy(d_all, h_in, N * sizeof(float), cudaMemcpyHostToDevice);
    square<<<blocks_for(N), THREADS>>>(d_all, d_all, N);
    cudaMemcpy(h_out, d_all, N * sizeof(float), cudaMemcpyDeviceToHost);
}

static void run_pipeline(void)
{
    pipeline(h_in, h_out, N, CHUNK, d_in, d_out);
}

static bool is_right(void)
{
    for (int i = 0; i < N; i++)
        if (h_out[i] != h_in[i] * h_in[i])
            return false;
    return true;
}

static void measure(void)
{
    timing_begin("Exercise 5 on 256 MiB, in 32 chunks.");
    cudaMallocHost(&h_in, N * sizeof(float));
    cudaMallocHost(&h_out, N * sizeof(float));
    cudaMalloc(&d_all, N * sizeof(float));
    for (int b = 0; b < 2; b++) {
        cudaMalloc(&d_in[b], CHUNK * sizeof(float));
        cudaMalloc(&d_out[b], CHUNK * sizeof(float));
    }
    timing_require(true, "allocating");
    for (int i = 0; i < N; i++)
        h_in[i] = 1 + i % 1000;

    double serial = timing_row("upload, kernel and download in turn", run_serial);
    memset(h_out, 0, N * sizeof(float));
    double yours = timing_row("your pipeline", run_pipeline);
    timing_require(is_right(), "your pipeline");
    printf("\nYour pipeline is %.2f times as fast.\n", serial / yours);
}

} // namespace timing

void do_host_work(void)
{
}

int main(void)
{
    timing::measure();
    return 0;
}

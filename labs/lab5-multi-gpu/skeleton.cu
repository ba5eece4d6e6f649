// Lab 5: several GPUs. The handout is README.md, in this folder. Grade your work with `make lab5 grade`.
#include "lab5.h"

// Exercise 1. In each snippet of the handout, does CUDA promise that kernel A finishes before B starts?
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

// Exercise 2. Computes h_out = square(h_in). d_share[d] is on device d, and holds n / devices floats,
// rounded up.
void split(const float *h_in, float *h_out, int n, int devices, float *d_share[])
{
    // TODO: This is right for one device. Make it right for up to four, with no device waiting for another.
    cudaStream_t streams[MOST_DEVICES];
    for (int d = 0; d < devices; d++)
        cudaStreamCreateWithFlags(&streams[d], cudaStreamNonBlocking);

    for (int d = 0; d < devices; d++) {
        int count = n / devices, first = d * count;
        size_t bytes = count * sizeof(float);
        cudaSetDevice(d);
        cudaMemcpyAsync(d_share[d], h_in + first, bytes, cudaMemcpyHostToDevice, streams[d]);
        square<<<blocks_for(count), THREADS, 0, streams[d]>>>(d_share[d], d_share[d], count);
        cudaMemcpyAsync(h_out + first, d_share[d], bytes, cudaMemcpyDeviceToHost, streams[d]);
    }

    cudaDeviceSynchronize();
    for (int d = 0; d < devices; d++)
        cudaStreamDestroy(streams[d]);
}

// Exercise 3. d_part[d] and streams[d] are on device d. d_inbox and d_sum are on device 0.
// The caller has queued the upload of d_part[d] in streams[d], and the clearing of d_sum in streams[0].
// After the return it downloads d_sum in streams[0], and overwrites d_part[d] in streams[d].
void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[])
{
    // TODO: Add every part to d_sum. Read a part where it is if device 0 can, and copy it over if not.
    // The host must not wait.
}

// Exercise 4. The caller has queued each slab's upload to d_grid[0] in the slab's stream. After the return
// it downloads the slab's own rows there, from d_grid[steps % 2].
void spread_heat(const Slab slabs[], int count, int width, int steps)
{
    // TODO: Run `steps` steps of relax_rows on every slab, and keep the halos up to date. The exchange of
    // rows must be free to overlap the slabs' interiors. The host must not wait.
}

// For exercise 5: out = square(in), for n >= 1. It blocks its thread until `out` is complete.
static void square_on_current_device(const float *in, float *out, int n)
{
    float *d_data;
    cudaMalloc(&d_data, n * sizeof(float));
    cudaMemcpy(d_data, in, n * sizeof(float), cudaMemcpyHostToDevice);
    square<<<blocks_for(n), THREADS>>>(d_data, d_data, n);
    cudaMemcpy(out, d_data, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_data);
}

// Exercise 5. `in` and `out` are pageable.
void split_with_threads(const float *in, float *out, int n, int devices)
{
    // TODO: Give each device a share, and a host thread of its own. No device may wait for another.
    // Return with `out` complete.
    square_on_current_device(in, out, n);
}

// 64M elements through an upload, a kernel and a download, in 64 chunks over 4 streams.
// With -DMISTAKE the last chunk's kernel reads one element that another stream uploads.
#include <math.h>
#include <stdio.h>

enum { N = 64 << 20, CHUNKS = 64, CHUNK = N / CHUNKS, STREAMS = 4, THREADS = 256 };

__global__ void bell(const float *in, float *out, int shift)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i - shift];
    out[i] = expf(-0.5f * x * x);
}

int main(void)
{
    float *h_in, *h_out, *d_in, *d_out;
    cudaMallocHost(&h_in, N * sizeof(float));
    cudaMallocHost(&h_out, N * sizeof(float));
    cudaMalloc(&d_in, N * sizeof(float));
    cudaMalloc(&d_out, N * sizeof(float));
    for (int i = 0; i < N; i++)
        h_in[i] = (i % 1000) / 1000.0f;
    cudaStream_t streams[STREAMS];
    for (int s = 0; s < STREAMS; s++)
        cudaStreamCreate(&streams[s]);

    for (int c = 0; c < CHUNKS; c++) {
        int first = c * CHUNK, shift = 0;
#ifdef MISTAKE
        shift = c == CHUNKS - 1;
#endif
        cudaStream_t stream = streams[c % STREAMS];
        cudaMemcpyAsync(d_in + first, h_in + first, CHUNK * sizeof(float), cudaMemcpyHostToDevice, stream);
        bell<<<CHUNK / THREADS, THREADS, 0, stream>>>(d_in + first, d_out + first, shift);
        cudaMemcpyAsync(h_out + first, d_out + first, CHUNK * sizeof(float), cudaMemcpyDeviceToHost, stream);
    }
    cudaDeviceSynchronize();

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += !(fabsf(h_out[i] - expf(-0.5f * h_in[i] * h_in[i])) < 1e-5f);
    printf("%d wrong\n", wrong);
    return wrong != 0;
}

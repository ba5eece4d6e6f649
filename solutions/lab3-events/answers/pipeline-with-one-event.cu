// A stream for each stage and slot. Every wait follows its record at once, so one event serves them all.
// exercise: 5
#include "lab3.h"

void pipeline(const float *h_in, float *h_out, int n, int chunk, float *d_in[2], float *d_out[2])
{
    cudaStream_t upload[2], compute[2], download[2];
    cudaEvent_t edge;
    cudaEventCreateWithFlags(&edge, cudaEventDisableTiming);
    for (int b = 0; b < 2; b++) {
        cudaStreamCreate(&upload[b]);
        cudaStreamCreate(&compute[b]);
        cudaStreamCreate(&download[b]);
    }

    for (int c = 0, first = 0; first < n; c++, first += chunk) {
        int b = c % 2, count = min(chunk, n - first);
        size_t bytes = count * sizeof(float);
        cudaMemcpyAsync(d_in[b], h_in + first, bytes, cudaMemcpyHostToDevice, upload[b]);
        cudaEventRecord(edge, upload[b]);
        cudaStreamWaitEvent(compute[b], edge, 0);

        square<<<blocks_for(count), THREADS, 0, compute[b]>>>(d_in[b], d_out[b], count);
        cudaEventRecord(edge, compute[b]);
        cudaStreamWaitEvent(download[b], edge, 0);
        cudaStreamWaitEvent(upload[b], edge, 0); // for chunk c + 2

        cudaMemcpyAsync(h_out + first, d_out[b], bytes, cudaMemcpyDeviceToHost, download[b]);
        cudaEventRecord(edge, download[b]);
        cudaStreamWaitEvent(compute[b], edge, 0); // for chunk c + 2
    }

    for (int b = 0; b < 2; b++) {
        cudaEventRecord(edge, download[b]);
        while (cudaEventQuery(edge) == cudaErrorNotReady)
            do_host_work();
        cudaStreamDestroy(upload[b]);
        cudaStreamDestroy(compute[b]);
        cudaStreamDestroy(download[b]);
    }
    cudaEventDestroy(edge);
}

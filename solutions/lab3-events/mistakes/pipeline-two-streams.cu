// A stream for each pair of buffers: race-free, but an upload waits for a download.
// exercise: 5
// score: 26
// expect: the upload of chunk 2 cannot overlap the download of chunk 0
#include "lab3.h"

void pipeline(const float *h_in, float *h_out, int n, int chunk, float *d_in[2], float *d_out[2])
{
    cudaStream_t upload, compute, download;
    cudaEvent_t uploaded[2], computed[2], downloaded[2];
    cudaStreamCreateWithFlags(&upload, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&download, cudaStreamNonBlocking);
    for (int b = 0; b < 2; b++) {
        cudaEventCreateWithFlags(&uploaded[b], cudaEventDisableTiming);
        cudaEventCreateWithFlags(&computed[b], cudaEventDisableTiming);
        cudaEventCreateWithFlags(&downloaded[b], cudaEventDisableTiming);
    }

    cudaStream_t streams[2] = {upload, download};
    int chunks = (n + chunk - 1) / chunk;
    for (int c = 0; c < chunks; c++) {
        int b = c % 2, first = c * chunk;
        int count = n - first < chunk ? n - first : chunk;
        size_t bytes = count * sizeof(float);

        cudaStreamWaitEvent(streams[b], computed[b], 0);
        cudaMemcpyAsync(d_in[b], h_in + first, bytes, cudaMemcpyHostToDevice, streams[b]);
        cudaEventRecord(uploaded[b], streams[b]);

        cudaStreamWaitEvent(streams[b], uploaded[b], 0);
        cudaStreamWaitEvent(streams[b], downloaded[b], 0);
        square<<<blocks_for(count), THREADS, 0, streams[b]>>>(d_in[b], d_out[b], count);
        cudaEventRecord(computed[b], streams[b]);

        cudaStreamWaitEvent(streams[b], computed[b], 0);
        cudaMemcpyAsync(h_out + first, d_out[b], bytes, cudaMemcpyDeviceToHost, streams[b]);
        cudaEventRecord(downloaded[b], streams[b]);
    }

    while (cudaEventQuery(downloaded[0]) != cudaSuccess || cudaEventQuery(downloaded[1]) != cudaSuccess)
        do_host_work();

    for (int b = 0; b < 2; b++) {
        cudaEventDestroy(uploaded[b]);
        cudaEventDestroy(computed[b]);
        cudaEventDestroy(downloaded[b]);
    }
    cudaStreamDestroy(upload);
    cudaStreamDestroy(compute);
    cudaStreamDestroy(download);
}

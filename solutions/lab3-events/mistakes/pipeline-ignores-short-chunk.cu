// Every chunk is given the full size.
// exercise: 5
// score: 2
// expect: error[out-of-bounds]: cudaMemcpyAsync reads past the end of h_in
// expect: "copies can overlap kernels" fails: cudaMemcpyAsync at line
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

    int chunks = (n + chunk - 1) / chunk;
    for (int c = 0; c < chunks; c++) {
        int b = c % 2, first = c * chunk;
        int count = chunk;
        size_t bytes = count * sizeof(float);

        cudaStreamWaitEvent(upload, computed[b], 0);
        cudaMemcpyAsync(d_in[b], h_in + first, bytes, cudaMemcpyHostToDevice, upload);
        cudaEventRecord(uploaded[b], upload);

        cudaStreamWaitEvent(compute, uploaded[b], 0);
        cudaStreamWaitEvent(compute, downloaded[b], 0);
        square<<<blocks_for(count), THREADS, 0, compute>>>(d_in[b], d_out[b], count);
        cudaEventRecord(computed[b], compute);

        cudaStreamWaitEvent(download, computed[b], 0);
        cudaMemcpyAsync(h_out + first, d_out[b], bytes, cudaMemcpyDeviceToHost, download);
        cudaEventRecord(downloaded[b], download);
    }

    while (cudaEventQuery(downloaded[(chunks - 1) % 2]) == cudaErrorNotReady)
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

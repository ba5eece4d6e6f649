// Lab 3: events. The reference solution; README.md says why it is right.
#include "lab3.h"

Answer predict(int snippet)
{
    switch (snippet) {
    case 1: return UNORDERED;
    case 2: return ORDERED;
    case 3: return UNORDERED;
    case 4: return UNORDERED;
    case 5: return ORDERED;
    default: return UNANSWERED;
    }
}

float time_kernels(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);

    size_t bytes = n * sizeof(float);
    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    cudaEventRecord(start, stream);
    scale<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n, 2.0f);
    square<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n);
    cudaEventRecord(stop, stream);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream); // covers `stop` and the download

    float milliseconds = 0.0f;
    cudaEventElapsedTime(&milliseconds, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return milliseconds;
}

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    cudaEvent_t produced;
    cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);

    scale<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_mid, n, 3.0f);
    cudaEventRecord(produced, producer); // covers `scale`, and not `square`
    square<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_side, n);

    cudaStreamWaitEvent(consumer, produced, 0);
    smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_mid, d_out, n);

    cudaEventDestroy(produced);
}

void fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n,
                   cudaStream_t origin)
{
    cudaStream_t left, right;
    cudaEvent_t forked, left_done, right_done;
    cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&right, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&forked, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&left_done, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&right_done, cudaEventDisableTiming);

    // Fork before the first branch, or the other two would wait for it.
    cudaEventRecord(forked, origin);
    cudaStreamWaitEvent(left, forked, 0);
    cudaStreamWaitEvent(right, forked, 0);

    scale<<<blocks_for(n), THREADS, 0, origin>>>(d_in, d_a, n, 0.5f);
    square<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_b, n);
    smooth<<<blocks_for(n), THREADS, 0, right>>>(d_in, d_c, n);

    cudaEventRecord(left_done, left);
    cudaEventRecord(right_done, right);
    cudaStreamWaitEvent(origin, left_done, 0);
    cudaStreamWaitEvent(origin, right_done, 0);
    add3<<<blocks_for(n), THREADS, 0, origin>>>(d_a, d_b, d_c, d_out, n);

    // Destroying waits for nothing and cancels nothing.
    cudaEventDestroy(forked);
    cudaEventDestroy(left_done);
    cudaEventDestroy(right_done);
    cudaStreamDestroy(left);
    cudaStreamDestroy(right);
}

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
        int count = n - first < chunk ? n - first : chunk;
        size_t bytes = count * sizeof(float);

        // In the first two rounds computed[b] and downloaded[b] have no record yet, and the waits are empty.
        cudaStreamWaitEvent(upload, computed[b], 0); // write after read: d_in[b]
        cudaMemcpyAsync(d_in[b], h_in + first, bytes, cudaMemcpyHostToDevice, upload);
        cudaEventRecord(uploaded[b], upload);

        cudaStreamWaitEvent(compute, uploaded[b], 0);   // read after write: d_in[b]
        cudaStreamWaitEvent(compute, downloaded[b], 0); // write after read: d_out[b]
        square<<<blocks_for(count), THREADS, 0, compute>>>(d_in[b], d_out[b], count);
        cudaEventRecord(computed[b], compute);

        cudaStreamWaitEvent(download, computed[b], 0); // read after write: d_out[b]
        cudaMemcpyAsync(h_out + first, d_out[b], bytes, cudaMemcpyDeviceToHost, download);
        cudaEventRecord(downloaded[b], download);
    }

    // The downloads share a stream, so the last one stands for all.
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

// Lab 3: events. The handout is README.md, in this folder. Grade your work with `make lab3 grade`.
#include "lab3.h"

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

// Exercise 2. Computes h_out from h_in, and returns how many milliseconds the two kernels took.
float time_kernels(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    // TODO: Time the two kernels, without the copies. Other streams are busy meanwhile:
    // do not wait for them, and do not hold them back.
    size_t bytes = n * sizeof(float);
    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    scale<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n, 2.0f);
    square<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return 0.0f;
}

// Exercise 3. The caller has queued the upload of d_in in `producer`. After the return it queues the
// download of d_side in `producer`, and that of d_out in `consumer`.
void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    // TODO: `smooth` may read d_mid too early. Repair that. The host must not wait,
    // and `square` must stay free to overlap `smooth`.
    cudaEvent_t produced;
    cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);

    cudaEventRecord(produced, producer);
    scale<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_mid, n, 3.0f);
    square<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_side, n);

    cudaStreamWaitEvent(consumer, produced, 0);
    smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_mid, d_out, n);

    cudaEventDestroy(produced);
}

// Exercise 4. The caller has queued the upload of d_in in `origin`. After the return it queues the
// download of d_out there.
void fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n,
                   cudaStream_t origin)
{
    // TODO: Compute d_a = scale(d_in, 0.5), d_b = square(d_in) and d_c = smooth(d_in), all three free to
    // overlap, and then d_out = add3(d_a, d_b, d_c). The host must not wait.
}

// Exercise 5. h_in and h_out are pinned and hold n floats. Each of the four device buffers holds `chunk`.
void pipeline(const float *h_in, float *h_out, int n, int chunk, float *d_in[2], float *d_out[2])
{
    // TODO: Compute h_out = square(h_in), a chunk at a time. The upload of one chunk, the kernel of the one
    // before and the download of the one before that must be free to overlap. The host must never block:
    // it calls do_host_work() until the device is done, and returns with h_out complete.
}

// A new thread is taken to inherit the current device.
// exercise: 5
// score: 0
// expect: no kernel runs on device 1
// expect: which starts as 0
#include "lab5.h"

static int share_start(int n, int devices, int d)
{
    return (long long)n * d / devices;
}

static void square_on_current_device(const float *in, float *out, int n)
{
    float *d_data;
    cudaMalloc(&d_data, n * sizeof(float));
    cudaMemcpy(d_data, in, n * sizeof(float), cudaMemcpyHostToDevice);
    square<<<blocks_for(n), THREADS>>>(d_data, d_data, n);
    cudaMemcpy(out, d_data, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_data);
}

typedef struct {
    const float *in;
    float *out;
    int count, device;
} Job;

static void *run_job(void *argument)
{
    const Job *job = (const Job *)argument;
    if (job->count > 0)
        square_on_current_device(job->in, job->out, job->count);
    return NULL;
}

void split_with_threads(const float *in, float *out, int n, int devices)
{
    pthread_t threads[MOST_DEVICES];
    Job jobs[MOST_DEVICES];
    for (int d = 0; d < devices; d++) {
        int first = share_start(n, devices, d);
        jobs[d] = {in + first, out + first, share_start(n, devices, d + 1) - first, d};
        cudaSetDevice(d);
        pthread_create(&threads[d], NULL, run_job, &jobs[d]);
    }
    for (int d = 0; d < devices; d++)
        pthread_join(threads[d], NULL);
}

// Threads take their device from a counter under a mutex, and free their own argument.
// exercise: 5
#include "lab5.h"

#include <stdlib.h>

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
    int n, devices;
} Problem;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int next_device;

static void *serve(void *argument)
{
    Problem all = *(Problem *)argument;
    free(argument);
    pthread_mutex_lock(&lock);
    int d = next_device++;
    pthread_mutex_unlock(&lock);
    int first = share_start(all.n, all.devices, d), count = share_start(all.n, all.devices, d + 1) - first;
    cudaSetDevice(d);
    if (count > 0)
        square_on_current_device(all.in + first, all.out + first, count);
    return NULL;
}

void split_with_threads(const float *in, float *out, int n, int devices)
{
    pthread_t threads[MOST_DEVICES];
    next_device = 0;
    for (int d = 0; d < devices; d++) {
        Problem *copy = (Problem *)malloc(sizeof *copy);
        *copy = {in, out, n, devices};
        pthread_create(&threads[d], NULL, serve, copy);
    }
    for (int d = 0; d < devices; d++)
        pthread_join(threads[d], NULL);
}

// A helper queues a host function with a job description.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

static cudaStream_t stream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t s;
    cudaStreamCreateWithFlags(&s, flags);
    return s;
}

struct Job {
    int *out;
    int v;
};

static void work(void *p) {
    Job job = *(Job *)p; // HERE
    if (job.v == 7)
        puts("seven");
}

static void queue(cudaStream_t s, int *out) {
    Job job = {out, 7};
    cudaLaunchHostFunc(s, work, &job);
}

int main() {
    cudaStream_t s = stream();
    int x;
    queue(s, &x);
    cudaStreamSynchronize(s);
    return 0;
}

// With the legacy stream this is correct.
// options: --default-stream per-thread
// status: 1
// expect: a per-thread default stream is no barrier for other streams
__global__ void set(int *p)
{
    *p = 1;
}

int main(void)
{
    int *d;
    cudaStream_t s;
    cudaMalloc(&d, sizeof *d);
    cudaStreamCreate(&s);
    cudaMemset(d, 0, sizeof *d);
    set<<<1, 1, 0, s>>>(d);
    cudaDeviceSynchronize();
}

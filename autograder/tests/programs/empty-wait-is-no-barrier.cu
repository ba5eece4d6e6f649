// A wait for an event that was never recorded orders nothing, even in the legacy stream.
// status: 1
// expect: error[race]: `set` may write d before an earlier `set` has written it
__global__ void set(int *p, int value)
{
    *p = value;
}

int main(void)
{
    int *d;
    cudaStream_t a, b;
    cudaEvent_t never;
    cudaMalloc(&d, sizeof *d);
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    cudaEventCreate(&never);
    set<<<1, 1, 0, a>>>(d, 1);
    cudaStreamWaitEvent(0, never, 0);
    set<<<1, 1, 0, b>>>(d, 2);
    cudaDeviceSynchronize();
}

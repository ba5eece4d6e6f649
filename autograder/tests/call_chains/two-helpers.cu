// Both memsets come through the same two helpers, so only the lines of main tell them apart.
// expect: note: the first is reached from line 21 note: the second is reached from line 22 note: nothing
// expect: wait for it before line 6 streamlab:
static void clear(int *data, cudaStream_t stream)
{
    cudaMemsetAsync(data, 0, 64 * sizeof(int), stream);
}

static void prepare(int *data, cudaStream_t stream)
{
    clear(data, stream);
}

int main(void)
{
    int *data;
    cudaStream_t a, b;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    prepare(data, a);
    prepare(data, b);
    cudaDeviceSynchronize();
}

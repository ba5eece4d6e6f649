// The memset of the second round races with the kernel of the first, which main issues at a later line.
// expect: note: the first is reached from line 29 note: the second is reached from line 27 note:
// expect: in a later round
__global__ void fill(int *data, int value)
{
    data[threadIdx.x] = value;
}

static void launch(int *data, cudaStream_t stream)
{
    fill<<<1, 64, 0, stream>>>(data, 1);
}

static void clear(int *data, cudaStream_t stream)
{
    cudaMemsetAsync(data, 0, 64 * sizeof(int), stream);
}

int main(void)
{
    int *data;
    cudaStream_t a, b;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    for (int round = 0; round < 2; round++) {
        clear(data, a);
        cudaStreamSynchronize(a);
        launch(data, b);
    }
    cudaDeviceSynchronize();
}

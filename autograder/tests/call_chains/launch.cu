// Two launches reach one helper by different ways. The call that they share says nothing.
// expect: note: the first is reached from line 16, and that from line 26 note: the second
// expect: note: the second is reached from line 21, and that from line 27 note: nothing
__global__ void fill(int *data, int value)
{
    data[threadIdx.x] = value;
}

static void launch(int *data, cudaStream_t stream)
{
    fill<<<1, 64, 0, stream>>>(data, 1);
}

static void left(int *data, cudaStream_t stream)
{
    launch(data, stream);
}

static void right(int *data, cudaStream_t stream)
{
    launch(data, stream);
}

static void both(int *data, cudaStream_t a, cudaStream_t b)
{
    left(data, a);
    right(data, b);
}

int main(void)
{
    int *data;
    cudaStream_t a, b;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    both(data, a, b);
    cudaDeviceSynchronize();
}

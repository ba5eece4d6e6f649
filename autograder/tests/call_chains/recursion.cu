// Two functions call each other to different depths. Each line that differs is named once.
// expect: note: the first is reached from line 26 note: the second
// expect: note: the second is reached from line 8, and that from line 14, and that from line 27 note: nothing
static void descend(int *data, cudaStream_t stream, int depth);

static void step(int *data, cudaStream_t stream, int depth)
{
    descend(data, stream, depth - 1);
}

static void descend(int *data, cudaStream_t stream, int depth)
{
    if (depth > 0)
        step(data, stream, depth);
    else
        cudaMemsetAsync(data, 0, 64 * sizeof(int), stream);
}

int main(void)
{
    int *data;
    cudaStream_t a, b;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    descend(data, a, 2);
    descend(data, b, 50);
    cudaDeviceSynchronize();
}

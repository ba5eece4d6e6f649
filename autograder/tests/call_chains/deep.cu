// A chain that is too deep to keep still has its nearest caller.
// expect: note: the first is reached from line 11 note: the second is reached from line 12 note:
static void clear(int *data, cudaStream_t stream)
{
    cudaMemsetAsync(data, 0, 64 * sizeof(int), stream);
}

static void descend(int depth, int *data, cudaStream_t left, cudaStream_t right)
{
    if (depth == 0) {
        clear(data, left);
        clear(data, right);
    } else if (depth % 2 == 0) {
        descend(depth - 1, data, left, right);
    } else {
        descend(depth - 1, data, right, left);
    }
}

int main(void)
{
    int *data;
    cudaStream_t left, right;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaStreamCreate(&left);
    cudaStreamCreate(&right);
    descend(1000, data, left, right);
    cudaDeviceSynchronize();
}

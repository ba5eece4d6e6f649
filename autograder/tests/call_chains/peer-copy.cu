// cudaMemcpyPeer is no barrier on another device, and keeps its chain like any other operation.
// expect: note: the first is reached from line 23 note: the second is reached from line 25 note:
static void upload(int *to, const int *from, cudaStream_t stream)
{
    cudaMemcpyAsync(to, from, 64 * sizeof(int), cudaMemcpyDefault, stream);
}

static void fetch(int *to, const int *from)
{
    cudaMemcpyPeer(to, 0, from, 0, 64 * sizeof(int));
}

int main(void)
{
    int *on_host, *from, *to;
    cudaStream_t stream;
    cudaMallocHost(&on_host, 64 * sizeof(int));
    cudaMalloc(&from, 64 * sizeof(int));
    cudaMalloc(&to, 64 * sizeof(int));
    cudaSetDevice(1);
    cudaStreamCreate(&stream);

    upload(from, on_host, stream);
    cudaSetDevice(0);
    fetch(to, from);
    cudaDeviceSynchronize();
}

// An error that was seen counts, even beside a limit of the kit.
// status: 1
// expect: error[race]
// expect: unknown-call-beside-a-race.cu:19: cannot judge: the kit does not support cudaIpcGetMemHandle
__global__ void set(int *p)
{
    *p = 1;
}

int main(void)
{
    int *d;
    cudaStream_t s;
    cudaIpcMemHandle_t handle;
    cudaMalloc(&d, sizeof *d);
    cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
    set<<<1, 1>>>(d);
    set<<<1, 1, 0, s>>>(d);
    cudaIpcGetMemHandle(&handle, d);
}

// status: 2
// expect: unknown-instruction.cu:5: cannot judge: the simulator cannot run kernel `allocate`
__global__ void allocate(void **out)
{
    *out = malloc(8);
}

int main(void)
{
    void **d;
    cudaMalloc(&d, sizeof *d);
    allocate<<<1, 1>>>(d);
    cudaDeviceSynchronize();
}

// status: 2
// expect: crashes.cu:7: stopped: it crashed because host code used a pointer to device memory
int main(void)
{
    int *d;
    cudaMalloc(&d, sizeof *d);
    return *d;
}

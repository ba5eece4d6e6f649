// status: 2
// expect: the program has no `main` function
__global__ void nothing(void)
{
}

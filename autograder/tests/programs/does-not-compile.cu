// status: 2
// expect: does-not-compile.cu(5): error: identifier "missing" is undefined
int main(void)
{
    return missing;
}

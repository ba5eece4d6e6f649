#include "lab98.h"
#include "runner/scenario.h"

// The kit's table has types of these names.
typedef struct {
    int n;
} Case, Buffer;

static void run_predict(void)
{
    SCENARIO_ASK(predict, 2);
    for (int snippet = 1; snippet <= 2; snippet++) {
        scenario_begin_reference("snippet %d", snippet);
        cudaStream_t first = scenario_stream("s1", cudaStreamNonBlocking);
        cudaStream_t second = snippet == 1 ? first : scenario_stream("s2", cudaStreamNonBlocking);
        cudaMemsetAsync(scenario_device("d_a", 4), 0, 4, first);
        cudaMemsetAsync(scenario_device("d_b", 4), 0, 4, second);
        scenario_end();
    }
}

static void run_squares(void)
{
    static const Case cases[] = {{100}, {300}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        int n = cases[i].n;
        scenario_begin("n = %d", n);
        scenario_note("n", &n, sizeof n);
        float *h_in = scenario_input("h_in", n), *h_out = scenario_output("h_out", n);
        cudaStream_t stream = scenario_stream("stream", cudaStreamNonBlocking);
        SCENARIO_CALL(square_all, h_in, h_out, n, stream);
        cudaStreamSynchronize(stream);
        scenario_read("h_out", h_out, n * sizeof(float));
        scenario_end();
    }
}

void (*const lab_exercises[])(void) = {run_predict, run_squares, run_squares, NULL};

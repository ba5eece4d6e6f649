# The benchmark. docs/performance.md describes its rows.

# make bench          measure the kit beside its baselines; ROWS='grade-sim kernels' picks rows

BENCH := $(BUILD)/bench/bench
BENCH_WORK := $(BUILD)/bench/work
BENCH_SOURCES := $(wildcard bench/*.c)

SHELL_SCRIPTS += bench/make-class
TEST_TARGETS += $(BENCH)
FORMATTED += $(wildcard bench/*.[ch] bench/programs/*)
lint-c: $(BENCH_SOURCES:%.c=$(OBJ)/%.tidy)

$(BENCH): $(BENCH_SOURCES:%.c=$(OBJ)/%.o)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(GLIB_LIBS) -o $@

# The makes that it times must be as a user's, so they inherit none of this one's flags.
BENCH_MAKE = $(MAKE) BUILD=$(BUILD)
.PHONY: bench
bench: $(BENCH)
	@$(MAKE) -s $(PARALLEL) all
	@rm -rf $(BENCH_WORK) && mkdir -p $(BENCH_WORK)
	@env -u MAKEFLAGS -u MAKELEVEL STREAMLAB=$(STREAMLAB) CUDA_CC='$(NVCC) -ccbin $(HOST_CXX)' HOST_CC='$(CC)' \
	    RUN_MAKE='$(BENCH_MAKE)' WORK=$(BENCH_WORK) PATH="$$PATH:$(dir $(NVCC)):$(dir $(or $(BWRAP),$(NVCC)))" $(BENCH) $(ROWS)
	@rm -rf $(BENCH_WORK)

-include $(wildcard $(OBJ)/bench/*.d)

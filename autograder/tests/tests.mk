# The kit's own tests, and its linters. SUITES="labs mutants" runs only some suites, and LAB=3 only one lab's.
#
# Other makefiles add to TEST_TARGETS (built before the tests), UNSANITIZED (suites) and SHELL_SCRIPTS (linted).

# make test           run the kit's own tests
# make lint           check the kit's format and style
# make readme         write the README's report and timeline anew

TESTS := $(BUILD)/tests/run
TEST_OBJECTS := $(call objects,tests)
TEST_FLAGS := -DKIT_BUILD='"$(BUILD)"' -DKIT_NVCC='"$(NVCC) $(NVCC_FLAGS)"'
SANITIZED := BUILD=$(BUILD)/sanitized TOOLCHAIN=$(TOOLCHAIN) CFLAGS='-O1 -g' \
    SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all'

$(OBJ)/autograder/tests/%.o: EXTRA := $(TEST_FLAGS)
$(TEST_OBJECTS): autograder/tests/tests.mk

$(TESTS): $(TEST_OBJECTS) $(JUDGE_OBJECTS) $(SHARED_OBJECTS) $(call objects,ptx)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(CHECK_LIBS) $(JANSSON_LIBS) $(GLIB_LIBS) -pthread -ldl -lm -o $@

MOCK_DRIVER := $(BUILD)/tests/mock/libcuda.so.1
$(OBJ)/autograder/tests/mock/%.o: EXTRA := -fPIC -fno-sanitize=all
$(MOCK_DRIVER): $(call objects,tests/mock)
	@mkdir -p $(@D)
	$(CC) -shared $^ -o $@

ifneq ($(filter test-plain,$(MAKECMDGOALS)),)
include $(BUILD)/needs/tests.mk
export CHROMIUM CLANGD
endif

.PHONY: readme
readme: kit
	docs/example/refresh $(STREAMLAB) .

.PHONY: test-plain test-sanitized
test:
	@$(MAKE) test-sanitized && $(MAKE) test-plain

test-plain:
	@$(MAKE) -s $(PARALLEL) all $(TESTS) $(MOCK_DRIVER) $(TEST_TARGETS)
	@set -f; $(TESTS) $(SUITES)

# The whole kit again under ASan and UBSan, less the suites that only repeat the same code or need the GPU.
UNSANITIZED += gpu_* mutants lab_* repeat large* setup make make_loop
test-sanitized:
	@echo "Under ASan and UBSan:"
	@$(MAKE) $(SANITIZED) test-plain SUITES='$(SUITES) $(UNSANITIZED:%=-%)'

# Students' own files are not among these.
SHELL_SCRIPTS += $(shell find scripts -type f) .ci/run docs/example/refresh
C_FILES := $(wildcard autograder/*/*.c autograder/*/*/*.c labs/*/suite.c labs/*/scenarios.c)
FORMATTED += $(C_FILES) $(wildcard autograder/*/*.h autograder/*/*/*.h kernels/* labs/*.cuh labs/*/*.h labs/*/*.cuh labs/*/skeleton.cu \
    labs/*/snippets.cu labs/*/timing.cu) $(shell find autograder docs solutions -name '*.cu' -o -name '*.cuh')

ifneq ($(filter lint lint-%,$(MAKECMDGOALS)),)
include $(BUILD)/needs/lint.mk
endif

.PHONY: lint-c
lint:
	$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED)
	scripts/check-includes
	$(SHELLCHECK) $(SHELL_SCRIPTS)
	$(BIOME) lint --error-on-warnings
	$(LUACHECK) --quiet slides packaging
	$(MAKE) $(PARALLEL) lint-c

lint-c: $(C_FILES:%.c=$(OBJ)/%.tidy)

# The object stands for the headers that the file includes.
$(OBJ)/%.tidy: %.c $(OBJ)/%.o .clang-tidy
	$(CLANG_TIDY) --quiet $< -- $(KIT_FLAGS) $(TEST_FLAGS) > $@.log 2>&1 || { cat $@.log; exit 1; }
	touch $@

# The kit's own tests, and its linters. docs/testing.md describes the tests, and plan.txt says how each suite runs.
#
# Other makefiles add to TEST_TARGETS (built before any test) and SHELL_SCRIPTS (linted). What can be built only
# with scripts/needs/NAME, they make a prerequisite of tools-for-NAME.

# make test           run the kit's quick tests; SUITES='labs mutants' names others, and LAB=3 narrows them
# make test-all       run all of its tests, and set up what they need
# make lint           check the kit's format and style
# make readme         write the README's report and timeline anew

TESTS := $(BUILD)/tests/run
TEST_OBJECTS := $(call objects,tests)
TEST_FLAGS := -DKIT_BUILD='"$(BUILD)"' -DKIT_NVCC='"$(NVCC) $(NVCC_FLAGS)"'
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED := BUILD=$(BUILD)/sanitized TOOLCHAIN=$(TOOLCHAIN) CFLAGS='-O1 -g' SANITIZE='$(SANITIZERS)'
IS_STRICT := $(filter-out 0,$(STRICT))

$(OBJ)/autograder/tests/%.o: EXTRA := $(TEST_FLAGS)
$(TEST_OBJECTS): autograder/tests/tests.mk

$(TESTS): $(TEST_OBJECTS) $(JUDGE_OBJECTS) $(SHARED_OBJECTS) $(call objects,ptx)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(CHECK_LIBS) $(JANSSON_LIBS) $(GLIB_LIBS) -pthread -ldl -lm -o $@

# Stand-ins for NVIDIA's driver. What one does not define succeeds.
DRIVERS := $(BUILD)/tests/mock/libcuda.so.1 $(BUILD)/tests/idle_card/libcuda.so.1
TEST_TARGETS += $(DRIVERS)
$(call objects,tests/mock tests/idle_card): EXTRA := -fPIC -fno-sanitize=all
$(DRIVERS): $(BUILD)/tests/%/libcuda.so.1: $$(call objects,tests/$$*) $(OBJ)/autograder/tests/mock/others.o
	@mkdir -p $(@D)
	$(CC) -shared $^ -o $@

.PHONY: test-all test-plain test-sanitized sanitizer-runtimes
test:
	@$(MAKE) test-pass TIER=quick

test-plain:
	@$(MAKE) test-pass TIER=all

test-sanitized: sanitizer-runtimes
	@echo "Under ASan and UBSan:"
	@$(MAKE) $(SANITIZED) test-pass TIER=sanitized

# A pass that fails does not stop the other, and the last line adds them up.
LOGS := $(BUILD)/tests/log $(BUILD)/sanitized/tests/log
test-all:
	@rm -f $(LOGS)
	@set -f; status=0; $(MAKE) test-pass TIER=$(if $(filter 0,$(QUICK)),slow,all) || status=1; \
	[ -e $(firstword $(LOGS)) ] || exit $$status; \
	if [ -n "$$($(TESTS) --list --tier=sanitized $(SUITES))" ] && $(if $(IS_STRICT),:,$(MAKE) sanitizer-runtimes); then \
	    $(MAKE) test-sanitized || status=1; \
	fi; \
	echo "In all:"; tail -qn 1 $(LOGS) 2> /dev/null | \
	    awk '{ p += $$1; f += $$3; s += $$5 } END { printf "%d passed, %d failed, %d skipped\n", p, f, s }'; \
	exit $$status

sanitizer-runtimes:
	@echo 'int main(void) { return 0; }' | $(CC) $(SANITIZERS) -x c - -o /dev/null || \
	    { echo "The sanitized tests cannot run: $(CC) lacks its runtimes, libasan and libubsan." >&2; exit 1; }

# ---- One pass: choose the jobs, set up what they need, build the tools for that, and run them ----

# Each step is a make of its own, since it reads what the one before wrote.
CHOSEN := $(BUILD)/tests/chosen
CHOSEN_NEEDS = $(sort $(shell cut -s -d ' ' -f 2- $(CHOSEN)))
MET_NEEDS = $(wildcard $(CHOSEN_NEEDS:%=$(BUILD)/needs/%.mk))
NEEDS_FOLDERS = $(shell sed -n 's|^[A-Z_]* := \(/[^ ]*\)/[^ /]*$$|:\1|p' $(MET_NEEDS) /dev/null | sort -u | tr -d '\n')

.PHONY: test-pass test-needs test-run
test-pass:
	@$(MAKE) -s $(PARALLEL) student-tools $(TESTS) $(TEST_TARGETS)
	@set -f; $(TESTS) --list --tier=$(TIER) $(SUITES) > $(CHOSEN)
	@$(MAKE) test-needs
	@$(MAKE) test-run

test-needs:
	@for need in $(CHOSEN_NEEDS:%=$(BUILD)/needs/%.mk); do \
	    $(MAKE) -s $$need || { rm -f $$need; $(if $(IS_STRICT),exit 1,:); }; \
	done

test-run: SHELL := bash
test-run:
	@$(if $(MET_NEEDS),$(MAKE) -s $(PARALLEL) $(MET_NEEDS:$(BUILD)/needs/%.mk=tools-for-%))
	@set -f -o pipefail; PATH="$$PATH$(NEEDS_FOLDERS)" $(TESTS) --tier=$(TIER) $(SUITES) | tee $(BUILD)/tests/log

tools-for-%:
	@:

# ---- The README's example, and the linters ----

.PHONY: readme
readme: kit
	docs/example/refresh $(STREAMLAB) .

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

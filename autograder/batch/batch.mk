# Builds `streamlab batch`. It is a program of its own, so that students need none of its libraries.

# make lab3 batch SUBMISSIONS=download.zip     grade a class; also OUT=folder, GRADEBOOK=export.csv, DEVICE=gpu
# make batch-tools    install what `streamlab batch` needs and build it, where plain make could not

BATCH_NEEDS := $(BUILD)/needs/sandbox.mk $(BUILD)/needs/batch.mk
BATCH_ATTEMPT := $(BUILD)/needs/batch-attempt

.PHONY: batch-tools without-batch
batch-tools: kit
	@$(MAKE) -s $(PARALLEL) $(LIB)/batch $(LIB)/confine

# These goals insist on its needs. Plain make tries once, asks for no password, and does without.
ifneq ($(filter batch batch-tools install bench% lint% $(LIB)/batch,$(MAKECMDGOALS)),)
include $(BATCH_NEEDS)
all: $(LIB)/batch
else ifneq ($(filter tools-for-batch,$(MAKECMDGOALS)),)
include $(wildcard $(BATCH_NEEDS))
else ifneq ($(filter all,$(or $(MAKECMDGOALS),all)),)
include $(BATCH_ATTEMPT).mk $(wildcard $(BATCH_NEEDS))
all: $(if $(CSV_LIBS),$(LIB)/batch,without-batch)
endif

$(BATCH_ATTEMPT).mk: $(TOOLCHAIN) scripts/needs/batch
	@mkdir -p $(@D)
	@$(MAKE) -k $(BATCH_NEEDS) < /dev/null > $(BATCH_ATTEMPT).log 2>&1; touch $@

without-batch:
	@echo 'Only `streamlab batch` is not built: it needs libarchive and libcsv. `make batch-tools` sets them up.'

$(OBJ)/autograder/batch/graders.o: EXTRA := $(if $(BWRAP),-DBWRAP_FOLDER='"$(dir $(BWRAP))"')
$(OBJ)/autograder/batch/graders.o: $(wildcard $(BUILD)/needs/sandbox.mk)

# It finds labs and reads their marking schemes with the command's own code.
$(LIB)/batch: $(call objects,batch) $(filter-out %/main.o,$(call objects,cli)) $(JUDGE_OBJECTS) $(SHARED_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -rdynamic $^ $(ARCHIVE_LIBS) $(CSV_LIBS) $(CHECK_LIBS) $(JANSSON_LIBS) $(GLIB_LIBS) \
	    -pthread -ldl -lm -o $@

LAB_VERBS += batch
export SUBMISSIONS GRADEBOOK OUT
.PHONY: batch
batch: batch-tools
	@[ $(words $(NAMED_LABS)) = 1 ] && [ -n "$$SUBMISSIONS" ] || \
	    { echo "Name one lab and its submissions: make lab3 batch SUBMISSIONS=download.zip" >&2; exit 2; }
	@$(STREAMLAB) batch $(NAMED_LABS) --out "$${OUT:-results/$(NAMED_LABS)}" --device "$${DEVICE:-sim}" \
	    $${GRADEBOOK:+--gradebook "$$GRADEBOOK"} -- "$$SUBMISSIONS"

# ---- Its tests ----

# make test-class     grade a generated class of 300 in each platform's layout, and compare its memory with 30's

MAKE_CLASS := $(BUILD)/tests/make-class
tools-for-batch: $(LIB)/batch $(MAKE_CLASS)
SHELL_SCRIPTS += autograder/tests/class/cluster

$(MAKE_CLASS): $(call objects,tests/class) $(OBJ)/autograder/base/text.o
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(ARCHIVE_LIBS) $(GLIB_LIBS) -o $@

$(BUILD)/tests/run: $(addprefix $(OBJ)/autograder/batch/,basics.o code.o layouts.o)

.PHONY: test-class
test-class:
	@$(MAKE) test-plain SUITES=batch_large_class

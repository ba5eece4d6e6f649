# make lab3 grade     grade your lab 3; the first time, this creates your file
# make lab3 watch     grade it again whenever you save it
# make lab3 hint      show the next hint for the first failing exercise
# make lab3 timeline  draw what your streams do
#      with these:    EXERCISE=2 (only that one), DEVICE=gpu or sim,
#                     SRC=path (another file), SOLUTION=1 (the reference),
#                     HTML=report.html (a page with timelines to zoom into),
#                     PERFETTO=trace.json, SVG=picture.svg
# make lab3           only compile it
# make lab3 run       time it at full size on a GPU
# make grade          grade every lab, and show your progress
# make doctor         show the toolkit, the driver, the GPUs and what is used
# make                build build/bin/streamlab; see its --help for `check`
# make clean          remove what was built; your lab files stay

BUILD ?= build
MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.SUFFIXES:
$(V).SILENT: # V=1 shows the commands
.PHONY: all grade timeline hint watch doctor run test lint clean help

# The makefiles of other jobs. A student's kit has few of them.
JOBS := $(wildcard autograder/*/*.mk autograder/*/*/*.mk slides/*.mk packaging/*.mk bench/*.mk)

all:

help:
	@sed -n 's/^# \(make \|     \)/\1/p' Makefile $(filter %/handin.mk,$(JOBS)) $(filter-out %/handin.mk,$(JOBS))

clean:
	rm -rf $(BUILD)

ifneq ($(filter-out clean help,$(or $(MAKECMDGOALS),all)),)
include autograder/kit.mk
endif

# A lab is named by its number: labs/lab3-events is lab3.
LAB_NAMES := $(foreach lab,$(LAB_FOLDERS),$(firstword $(subst -, ,$(lab))))
NAMED_LABS := $(filter $(LAB_NAMES),$(MAKECMDGOALS))
LAB_VERBS := grade timeline hint watch run # beside one of these, `lab3` only names the lab
export SRC DEVICE EXERCISE
LAB_FILE := $(if $(filter-out 0,$(SOLUTION)),--solution) $${SRC:+"$$SRC"}
LAB_OPTIONS := $(LAB_FILE) --device "$${DEVICE:-auto}" $${EXERCISE:+--exercise "$$EXERCISE"}
.PHONY: $(LAB_NAMES)

# These name files to write, so a variable that only happens to be in the environment does not count.
report = $(if $(filter command,$(origin $1)),--$2 "$$$1")
REPORTS := $(strip $(call report,HTML,html) $(call report,PERFETTO,perfetto) $(call report,SVG,svg))

# The kit is built by a second make, so that the first build uses every core.
.PHONY: kit
kit:
	@$(MAKE) -q student-tools || { echo "Building the kit..." && $(MAKE) -s $(PARALLEL) student-tools; }

$(LAB_NAMES): kit
	@$(if $(filter $(LAB_VERBS),$(MAKECMDGOALS)),:,$(STREAMLAB) compile $@ $(LAB_FILE))

# Lost points are status 1, and no failure of make's. Status 2 means that the kit could not judge.
FORGIVING := || [ $$? = 1 ]
NEEDS_ONE_LAB = $(if $(filter 1,$(words $(NAMED_LABS))),,$(error name one lab, as in: make lab3 $@))

grade: kit
ifeq ($(NAMED_LABS)$(value SRC),)
	@$(if $(REPORTS),$(NEEDS_ONE_LAB))$(STREAMLAB) progress $(LAB_OPTIONS) $(FORGIVING)
else
	@$(if $(REPORTS),$(NEEDS_ONE_LAB))status=0; for lab in $(or $(NAMED_LABS),$(LAB_NAMES)); do \
	    $(STREAMLAB) grade $$lab $(LAB_OPTIONS) $(REPORTS) $(FORGIVING) || status=2; \
	done; exit $$status
endif

timeline hint watch: kit
	@$(NEEDS_ONE_LAB)$(STREAMLAB) $@ $(NAMED_LABS) $(LAB_OPTIONS) $(REPORTS) $(FORGIVING)

doctor: kit
	@$(STREAMLAB) doctor --device "$${DEVICE:-auto}"

run: kit
	@for lab in $(or $(NAMED_LABS),$(LAB_NAMES)); do $(STREAMLAB) run $$lab $(LAB_FILE) || exit; done

ifneq ($(filter-out clean help,$(or $(MAKECMDGOALS),all)),)
include $(JOBS)
endif

# A lab's goals leave the building to a second make, so only that one needs to read which file includes which.
ifneq ($(filter-out clean help $(LAB_NAMES) $(LAB_VERBS),$(or $(MAKECMDGOALS),all)),)
-include $(wildcard $(OBJ)/*/*/*.d $(OBJ)/*/*/*/*.d)
endif

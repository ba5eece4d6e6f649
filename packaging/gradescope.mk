# Gradescope's autograder: the zip, and the program that its setup.sh builds. See docs/gradescope.md.

# make gradescope LAB=3    write build/gradescope-lab3.zip

GRADESCOPE := $(LIB)/gradescope
GRADESCOPE_SOURCES := $(wildcard packaging/gradescope/*.c)
HANDIN_OBJECTS := $(patsubst %,$(OBJ)/autograder/batch/%.o,basics code course entries handin layouts store)

ifneq ($(filter gradescope test-gradescope-image,$(MAKECMDGOALS)),)
include $(BUILD)/needs/gradescope.mk
gradescope test-gradescope-image: export PATH := $(PATH):$(dir $(ZIP_PROGRAM)):$(dir $(UNZIP_PROGRAM))
endif
ifneq ($(filter gradescope-grader tools-for-gradescope-grader,$(MAKECMDGOALS)),)
include $(BUILD)/needs/gradescope-grader.mk
endif

LAB_VERBS += gradescope
.PHONY: gradescope gradescope-grader test-gradescope-image
gradescope:
	@LAB="$(or $(NAMED_LABS),$$LAB)" packaging/gradescope/write-zip $(BUILD)

gradescope-grader: all $(GRADESCOPE)

$(GRADESCOPE): $(GRADESCOPE_SOURCES:%.c=$(OBJ)/%.o) $(HANDIN_OBJECTS) $(filter-out %/main.o,$(call objects,cli)) \
    $(JUDGE_OBJECTS) $(SHARED_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -rdynamic $^ $(ARCHIVE_LIBS) $(CHECK_LIBS) $(JANSSON_LIBS) $(GLIB_LIBS) -pthread -ldl -lm -o $@

# As root, with debootstrap and the network. It takes some minutes, so `make test-all` leaves it out.
test-gradescope-image:
	@LAB=3 packaging/gradescope/write-zip $(BUILD)
	@packaging/gradescope/test-image $(BUILD)/gradescope-lab3.zip

tools-for-gradescope-grader: $(GRADESCOPE)
SHELL_SCRIPTS += $(addprefix packaging/gradescope/,run_autograder setup.sh test-image write-zip)
FORMATTED += $(wildcard packaging/gradescope/*.[ch])
lint-c: $(GRADESCOPE_SOURCES:%.c=$(OBJ)/%.tidy)

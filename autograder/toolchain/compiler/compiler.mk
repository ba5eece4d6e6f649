# Builds the kit's driver for nvcc, and a prelude for the labs' C++ standard and for nvcc's default.

COMPILER := $(LIB)/compiler
PRELUDES := $(LIB)/preludes/c++14 $(LIB)/preludes/default

student-tools: $(COMPILER) $(PRELUDES)

$(COMPILER): $(call objects,toolchain/compiler) $(OBJ)/autograder/base/scratch.o $(OBJ)/autograder/base/text.o
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(GLIB_LIBS) -o $@

# The folder appears whole, from this make or from another beside it. If this toolkit's prelude cannot be made, the
# folder stays empty, which only costs time.
$(PRELUDES): $(COMPILER)
	@mkdir -p $(@D)
	set -e; compiler=$$(realpath $<); work=$$(mktemp -d $(OBJ)/prelude.XXXXXX); mkdir $$work/made; \
	trap 'rm -rf $$work' EXIT; trap 'exit 1' INT TERM HUP; \
	(cd $$work && TMPDIR=. "$$compiler" --prelude made $(filter-out -std=default,-std=$(@F))) || rm -f $$work/made/*; \
	rm -rf $@; mv -T $$work/made $@ || test -d $@

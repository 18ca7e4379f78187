# make [-j] builds libgrabar, the commands and the manual; `make tests` the unit tests.
# packaging/rules.mk has install, uninstall and deb.
# BUILD=DIR keeps variants apart, for example: make BUILD=build/asan SANITIZE=address,undefined
VERSION := 0.3.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

PACKAGES := libpng libjpeg libexif libdeflate libcjson libarchive stb assimp libprotobuf-c
PACKAGES += yaml-0.1 expat
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lb64 -lcivetweb -lfribidi
# The reference LAPACK, built in: the shared one may be OpenBLAS, which starts workers before main.
LIBDIR := $(shell $(PKG_CONFIG) --variable=libdir lapacke)
LAPACK_LIBS ?= $(addprefix $(LIBDIR)/,liblapacke.a lapack/liblapack.a blas/libblas.a) -l:libgfortran.so.5
PACKAGE_LIBS += $(LAPACK_LIBS)

ALL_CPPFLAGS = -D_GNU_SOURCE -DGR_VERSION='"$(VERSION)"' -Iinclude -Ilib -isystem $(BUILD)/gen \
	$(PACKAGE_CFLAGS) $(CPPFLAGS)
# One set of objects serves the commands, which link it statically to start fast, and libgrabar.so.
PIC := -fPIC -fno-semantic-interposition
# The cheap cost model lets -O2 vectorise pixel loops whose length is not a constant.
ALL_CFLAGS = -std=c11 -pthread -fno-math-errno -fno-trapping-math -ftree-vectorize $(PIC) \
	$(WARNINGS) $(SANITIZERS) $(CFLAGS)
COMPILE = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@
# --as-needed leaves each command with only the libraries that it calls.
link = $(CC) $(ALL_CFLAGS) $(LDFLAGS) $(1) -Wl,--as-needed $(PACKAGE_LIBS) -lm -o $@
LINK = $(call link,$^)

# A *_tmpl.c file is compiled once per instruction set: see lib/base/vec.h.
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
ISAS_x86_64 := avx2 avx512
ISAS_aarch64 := neon
ISAS := portable $(ISAS_$(MACHINE))
ISA_FLAGS_avx2 := -mavx2 -mfma
ISA_FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma

TEMPLATES := $(wildcard lib/*/*_tmpl.c lib/*/*/*_tmpl.c)
LIB_SOURCES := $(filter-out $(TEMPLATES) lib/mpi/%,$(wildcard lib/*/*.c lib/*/*/*.c))
ONNX_SCHEMA ?= /usr/include/onnx/onnx.proto
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/gen/onnx.pb-c.o \
	$(foreach isa,$(ISAS),$(TEMPLATES:%.c=$(BUILD)/obj/%.$(isa).o))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/cli/*.c))
COMMANDS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
DRIVERS := $(patsubst %.c,$(BUILD)/%,$(wildcard scripts/*.c scripts/benchmarks/*.c tests/parity/*.c))
PAGES := $(patsubst %.scd,$(BUILD)/%,$(wildcard man/*.scd))
MODELS := $(patsubst models/%,$(BUILD)/share/grabar/%,$(wildcard models/*.safetensors))
# Training on several ranks is a module, built where Open MPI is installed; make MPI= leaves it out.
MPI ?= $(shell $(PKG_CONFIG) --exists ompi-c && echo ompi-c)
MODULES := $(if $(MPI),$(BUILD)/lib/grabar/mpi.so)

.PHONY: all tests drivers man tidy clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS) $(MODELS) $(MODULES) man
tests: $(TESTS)
drivers: $(DRIVERS)
man: $(PAGES)
clean:
	rm -rf $(BUILD)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE)

define isa_rule
$$(BUILD)/obj/%.$(1).o: %.c Makefile
	@mkdir -p $$(@D)
	$$(COMPILE) -ffp-contract=fast -DGR_ISA_$(1) $$(ISA_FLAGS_$(1))
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

# With every check, the matrix kernel's sums leave the registers and the tests take many minutes.
# Its reads and writes of the heap are still checked.
$(BUILD)/obj/lib/nn/kernels/gemm_tmpl.%.o: override CFLAGS += \
	$(if $(SANITIZE),-O2 -fno-sanitize=undefined --param=asan-stack=0)

$(BUILD)/gen/%.pb-c.c $(BUILD)/gen/%.pb-c.h: $(ONNX_SCHEMA)
	@mkdir -p $(@D)
	protoc-c --c_out=$(@D) -I$(<D) $<
$(BUILD)/gen/%.o: $(BUILD)/gen/%.c Makefile
	$(COMPILE)
$(BUILD)/obj/lib/nn/onnx/graph.o tidy/lib/nn/onnx/graph.c: $(BUILD)/gen/onnx.pb-c.h

# Text files that are built in, as rows of {name, text}.
$(BUILD)/gen/objects.inc: $(sort $(wildcard objects/*.json))
$(BUILD)/gen/pages.inc: $(sort $(wildcard lib/web/pages/*))
$(BUILD)/gen/objects.inc $(BUILD)/gen/pages.inc:
	@mkdir -p $(@D)
	for file in $^; do echo "{\"$$(basename $$file .json)\","; \
		sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; done >$@
$(BUILD)/obj/lib/assets/objects.o tidy/lib/assets/objects.c: $(BUILD)/gen/objects.inc
$(BUILD)/obj/lib/web/pages.o tidy/lib/web/pages.c: $(BUILD)/gen/pages.inc

# assimp takes 55 ms to load, so it is opened only when a mesh is read.
$(BUILD)/obj/lib/render/assimp.o tidy/lib/render/assimp.c: ALL_CPPFLAGS += \
	-DGR_ASSIMP='"libassimp.so.$(firstword $(subst ., ,$(shell $(PKG_CONFIG) --modversion assimp)))"'

$(BUILD)/obj/lib/mpi/module.o tidy/lib/mpi/module.c: ALL_CPPFLAGS += \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(MPI)))
$(BUILD)/lib/grabar/mpi.so: $(BUILD)/obj/lib/mpi/module.o
	@mkdir -p $(@D)
	$(CC) -shared $(ALL_CFLAGS) $(LDFLAGS) $^ $(shell $(PKG_CONFIG) --libs $(MPI)) -o $@

$(BUILD)/libgrabar.a: $(LIB_OBJECTS)
$(BUILD)/libcli.a: $(CLI_OBJECTS)
$(BUILD)/%.a:
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libcli.a $(BUILD)/libgrabar.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libcli.a $(BUILD)/libgrabar.a
	@mkdir -p $(@D)
	$(LINK) -lcmocka

# The kernel tests without any library but cmocka, to build them for another processor.
KERNEL_OBJECTS := $(filter-out %/safetensors.o %/mobilenet.o %/model_file.o \
	$(BUILD)/obj/lib/nn/onnx/%, $(filter $(BUILD)/obj/lib/base/% $(BUILD)/obj/lib/nn/%,$(LIB_OBJECTS)))
$(BUILD)/kernel-tests: $(BUILD)/obj/tests/nn/test_kernels.o $(KERNEL_OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -lcmocka -lm -o $@

# The C side of the benchmarks and of the parity tests.
$(DRIVERS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/libgrabar.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/scripts/benchmarks/peers/llvmpipe: $(BUILD)/obj/scripts/benchmarks/peers/llvmpipe.o $(BUILD)/libgrabar.a
	@mkdir -p $(@D)
	$(LINK) -lEGL -lOpenGL

$(BUILD)/share/grabar/%: models/%
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/man/%: man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

# `make tidy` runs clang-tidy on all C files, and `make tidy/FILE.c` on one.
# The analyser follows paths through this many states of a function; 225000 is its own default.
TIDY_DEPTH ?= 225000
tidy: $(patsubst %,tidy/%,$(wildcard lib/*/*.c lib/*/*/*.c cmd/*.c cmd/*/*.c tests/*/*.c scripts/*.c scripts/*/*.c))
tidy/%.c:
	clang-tidy --quiet $*.c -- -std=c11 $(ALL_CPPFLAGS) $(WARNINGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_DEPTH)

include packaging/rules.mk tests/fuzz/rules.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

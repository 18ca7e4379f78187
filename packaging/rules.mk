# make install and make uninstall, with PREFIX and DESTDIR; and make deb.
# What is installed finds its other parts by relative paths, so no file in $(BUILD) holds the prefix.
PREFIX ?= /usr/local

# The API may change with the minor version.
SONAME := libgrabar.so.$(basename $(VERSION))
LIBRARY := $(BUILD)/lib/$(SONAME)
HELPERS := $(addprefix $(BUILD)/bin/grabar-,fetch-backbone mediapipe-joints)
COMPLETIONS := $(addprefix $(BUILD)/share/,completion.bash completion.zsh)

.PHONY: install uninstall deb
all: $(LIBRARY) $(HELPERS) $(COMPLETIONS)

$(LIBRARY): $(LIB_OBJECTS) packaging/libgrabar.map
	@mkdir -p $(@D)
	$(call link,$(LIB_OBJECTS)) -shared \
		-Wl,-soname,$(SONAME),-Bsymbolic,--version-script=packaging/libgrabar.map

$(HELPERS): $(BUILD)/bin/grabar-%: scripts/%
	@mkdir -p $(@D)
	cp $< $@

$(COMPLETIONS): $(BUILD)/share/%: packaging/% cmd
	@mkdir -p $(@D)
	sed 's/@COMMANDS@/$(sort $(notdir $(COMMANDS)))/' $< >$@

# Through the environment, a path needs no quoting.
install uninstall: export PREFIX := $(PREFIX)
install deb: all
	@BUILD=$(BUILD) VERSION=$(VERSION) LIBRARY=$(LIBRARY) COMMANDS='$(COMMANDS)' HELPERS='$(HELPERS)' \
		MODELS='$(MODELS)' MODULES='$(MODULES)' PAGES='$(PAGES)' packaging/$@
uninstall:
	@packaging/uninstall

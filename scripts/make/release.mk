# What is handed to users, each left in $(BUILD) and tried by its check-* target:
# make dist     the source
# make static   commands that need no library, with the scripts and pages, to unpack anywhere
# make deb      a Debian package
.PHONY: dist static deb check-dist check-static check-deb check-warnings

VERSION := $(shell sed -n 's/^.define VERSION "\(.*\)"$$/\1/p' common/cli.c)
RELEASE = tracepipe-$(VERSION)
STATIC_RELEASE = $(RELEASE)-$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))-linux
DEB = $(BUILD)/tracepipe_$(VERSION)_$(shell dpkg --print-architecture).deb
STAGE = $(BUILD)/stage
TAR_CREATE = tar -cz --sort=name --owner=0 --group=0 --numeric-owner --mode=go=u-w

# An unpacked tarball has no git, and holds only source.
list_source = $(if $(wildcard .git),git ls-files -z,find . -path ./build -prune -o \
	-path ./$(BUILD) -prune -o -name __pycache__ -prune -o ! -type d -printf '%P\0')

dist:
	@mkdir -p $(BUILD)
	$(list_source) >$(BUILD)/source.list
	$(TAR_CREATE) -f $(BUILD)/$(RELEASE).tar.gz --transform 's,^,$(RELEASE)/,S' --null -T $(BUILD)/source.list
	@echo $(BUILD)/$(RELEASE).tar.gz

# Debian has no static ISA-L, so zlib inflates unless the compiler finds one.
STATIC_ISAL = $(if $(filter /%,$(shell $(CC) -print-file-name=libisal.a)),yes,no)
NO_MODULES = $(BUILD)/obj/scripts/make/no-modules.o
# The libraries' licences go with their code, where Debian's copies are at hand.
STATIC_NOTICES = $(wildcard $(patsubst %,/usr/share/doc/%/copyright,libc6 $(filter-out libc6-dev libisal-dev,$(filter %-dev,$(BUILD_PACKAGES)))))

static: $(NO_MODULES)
	rm -rf $(STAGE)/$(STATIC_RELEASE)
	$(MAKE) install BUILD=$(BUILD)/static DESTDIR=$(STAGE) PREFIX=/$(STATIC_RELEASE) ISAL=$(STATIC_ISAL) \
		LDFLAGS='$(LDFLAGS) -static -s -Wl,--wrap=dlopen $(NO_MODULES)' >/dev/null
	tail -n +1 LICENSE $(STATIC_NOTICES) >$(STAGE)/$(STATIC_RELEASE)/share/doc/tracepipe/LICENSE
	$(TAR_CREATE) -f $(BUILD)/$(STATIC_RELEASE).tar.gz -C $(STAGE) $(STATIC_RELEASE)
	@echo $(BUILD)/$(STATIC_RELEASE).tar.gz

deb: all $(SAMPLE_IF_POSSIBLE)
	rm -rf $(STAGE)/deb
	$(MAKE) install DESTDIR=$(STAGE)/deb/debian/tracepipe PREFIX=/usr >/dev/null
	sh scripts/make/deb.sh $(STAGE)/deb $(VERSION) $(DEB)
	@echo $(DEB)

# Outside the checkout, where git finds no repository above it.
check-dist: dist
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
		tar -xzf $(BUILD)/$(RELEASE).tar.gz -C "$$folder" && \
		$(MAKE) -C "$$folder/$(RELEASE)" check BUILD=build

check-static: static all $(SAMPLE)
	TARBALL=$(abspath $(BUILD))/$(STATIC_RELEASE).tar.gz $(BATS) tests/release/static.bats

check-deb: deb $(SAMPLE)
	PACKAGE=$(abspath $(DEB)) $(BATS) tests/release/deb.bats

# Whole builds, since gcc finds some faults only when it optimises.
check-warnings:
	$(MAKE) all BUILD=$(BUILD)/gcc CC=gcc CFLAGS='-O3 -Werror'
	$(MAKE) all BUILD=$(BUILD)/clang CC=clang CFLAGS='-O3 -Werror'

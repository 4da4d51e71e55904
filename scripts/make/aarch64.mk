# make deps-aarch64 check-aarch64   cross-build, and run the suite under qemu-user
.PHONY: deps-aarch64 aarch64 check-aarch64

ARM = $(BUILD)/aarch64
ARM_SYSROOT = $(abspath $(ARM))/sysroot
ARM_LIBRARIES = $(ARM_SYSROOT)/usr/lib/aarch64-linux-gnu
ARM_PACKAGES = libc6 libgcc-s1 zlib1g zlib1g-dev libzstd1 libzstd-dev libsqlite3-0 libsqlite3-dev \
	libcsv3 libcsv-dev libxxhash-dev libisal2 libisal-dev liblz4-1 liblz4-dev libunistring2 \
	libunistring-dev

deps-aarch64: deps
	@sh scripts/make/deps.sh gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

$(ARM)/sysroot.ok: scripts/make/sysroot.sh scripts/make/aarch64.mk | $(filter deps-aarch64,$(MAKECMDGOALS))
	sh scripts/make/sysroot.sh arm64 $(ARM_SYSROOT) $(ARM_PACKAGES)
	@touch $@

aarch64: $(ARM)/sysroot.ok
	$(MAKE) all BUILD=$(ARM)/cross CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
		CFLAGS='$(CFLAGS) -Werror' CPPFLAGS='-isystem $(ARM_SYSROOT)/usr/include' \
		LDFLAGS='-L$(ARM_LIBRARIES)'

# The suite gets a build folder in which each filter is a script that starts the emulator, so the
# kernel need not know of aarch64.
check-aarch64: aarch64 $(SAMPLE)
	rm -rf $(ARM)/bin $(ARM)/libexec && cp -RPp $(ARM)/cross/bin $(ARM)/cross/libexec $(SAMPLE) $(ARM)
	@for filter in $(FILTERS) $(HELPER_FILTERS); do \
		printf '#!/bin/sh\nexec %s -0 "$$0" -L %s %s "$$@"\n' "$$(command -v qemu-aarch64)" \
			$(ARM_SYSROOT) $(abspath $(ARM))/cross/libexec/$$filter >$(ARM)/libexec/$$filter; \
	done
	TRACEPIPE_EMULATED=1 TRACEPIPE_BUILD=$(abspath $(ARM)) bats $(BATS_FLAGS) $(TESTS)

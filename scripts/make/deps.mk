# The Debian and Ubuntu packages that each kind of work needs.
.PHONY: deps deps-dev

BUILD_PACKAGES = gcc libc6-dev zlib1g-dev libzstd-dev libsqlite3-dev libcsv-dev libxxhash-dev \
	liblz4-dev libunistring-dev libisal-dev
TEST_PACKAGES = bats python3 mandoc jq zstd sqlite3 protobuf-compiler time parallel
LINT_PACKAGES = clang clang-format clang-tidy libclang-rt-dev shellcheck flake8 eslint node-css-tree
# The suite skips the tests that need these, and `make bench` the ratios.
OPTIONAL_PACKAGES = chromium openssh-server openssh-client mawk gawk busybox miller datamash
# For `make deb`.
RELEASE_PACKAGES = dpkg-dev

deps:
	@sh scripts/make/deps.sh $(BUILD_PACKAGES) $(TEST_PACKAGES)

deps-dev: deps
	@sh scripts/make/deps.sh $(LINT_PACKAGES) $(OPTIONAL_PACKAGES) $(RELEASE_PACKAGES)

# Everything but test-race and test-system needs only Go and make.
export CGO_ENABLED := 0

GO ?= go
LINT := $(GO) tool -modfile=.ci/lint/go.mod golangci-lint
SIMULATIONS := ./game/fight ./game/bot ./game/duel ./rollback/fixed
FUZZTIME ?= 1m

.PHONY: build demo test test-race test-system lint bench fuzz

build:
	$(GO) build -o bin/ ./tools/backstep ./tools/backstep-relay

# For example: make demo ARGS="--net overseas"
demo: build
	bin/backstep demo $(ARGS)

test:
	$(GO) test ./...
	$(GO) test -tags faults -run Corruption ./tools/backstep

# Needs a C compiler.
test-race:
	CGO_ENABLED=1 $(GO) test -race ./netplay/... ./relay/...
	CGO_ENABLED=1 $(GO) test -race -run 'Demo|TwoProcesses|Interrupted' ./tools/backstep

# Tests behind the system tag have System in their names, so that the others do not run twice.
test-system:
	.ci/system-packages
	$(GO) test -tags system -run System ./...

lint:
	$(GO) vet ./...
	$(GO) vet -tags system,faults ./...
	$(LINT) run ./...
	$(GO) run ./tools/detcheck $(SIMULATIONS)

bench:
	$(GO) test -run '^$$' -bench . -benchmem -p 1 ./...

# Runs each fuzz target for FUZZTIME.
fuzz:
	@set -e; for file in $$(grep -rl '^func Fuzz' --include '*_test.go' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			$(GO) test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$(dirname $$file); \
		done; \
	done

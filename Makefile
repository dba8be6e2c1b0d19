# Everything but test-race and test-system needs only Go and make. lint also needs git, to read the releases.
export CGO_ENABLED := 0

GO ?= go
LINTER ?= $(GO) tool -modfile=.ci/lint/go.mod golangci-lint
SIMULATIONS := ./game/fight ./game/bot ./game/duel ./rollback/fixed ./rollback/collide ./rollback/pool ./rollback/internal/intmath ./tools/example/internal/sumo ./tools/arena/internal/sim
FUZZTIME ?= 1m

.PHONY: build demo web dist screenshot soak test test-race race-relay-first race-relay-second test-system lint bench fuzz

build:
	$(GO) build -o bin/ ./tools/backstep ./tools/backstep-relay

# For example: make demo ARGS="--net overseas"
demo: build
	bin/backstep demo $(ARGS)

# The game for browsers: backstep-relay serve --web dist/web
web:
	$(GO) run ./tools/backstep-web --out dist/web

dist:
	$(GO) run ./tools/internal/dist

screenshot:
	$(GO) run ./game/client/internal/highlight docs/fight.gif
	$(GO) run ./tools/arena/internal/screenshot -out docs/arena.png

# Vetting is lint's job, so the test targets skip it.
test:
	$(GO) test -vet=off ./...
	$(GO) test -vet=off -tags faults -run Corruption ./tools/backstep

# Needs a C compiler. It skips the longest tests, whose goroutines the shorter ones and the fault simulator also run.
LONG_TESTS := LossyDirectPath|LosingCheat|OutliveTheRelaysDeath|EndlessHandshakes|LagForGood|EveryPairing|KilledPlayerRejoinsWithin|RejoiningALong|OneSlowMoment|Bandwidth|InAThousand|SeatIsHeld|DropsInIs|StateOf64MiB|OfASlowGame
test-race:
	CGO_ENABLED=1 $(GO) test -vet=off -race ./netplay/... ./relay/internal/carrier ./relay/internal/dbwriter ./relay/internal/gate ./relay/internal/session
	$(MAKE) -j 2 race-relay-first race-relay-second
	CGO_ENABLED=1 $(GO) test -vet=off -race -run 'Demo|TwoProcesses|Interrupted' ./tools/backstep

# The relay's tests use one core, so they run in two halves at once.
RACE_RELAY = CGO_ENABLED=1 $(GO) test -vet=off -race ./relay -faults.runs 10 -faults.cheats 5 -faults.groups 10
race-relay-first:
	$(RACE_RELAY) -run '^TestA' -skip '$(LONG_TESTS)'
race-relay-second:
	$(RACE_RELAY) -skip '^TestA|$(LONG_TESTS)'

# Only the tests in files with the system tag, so that the others do not run twice.
SYSTEM_FILES = $(shell grep -rl '^//go:build system' --include '*_test.go' .)
SYSTEM_TESTS = $(shell sed -n 's/^func \(Test[A-Za-z0-9]*\).*/\1/p' $(SYSTEM_FILES) | paste -s -d '|' -)
test-system:
	.ci/system-packages
	$(GO) test -vet=off -tags system -p 2 -run '^($(SYSTEM_TESTS))$$' $(sort $(dir $(SYSTEM_FILES)))

# A failure prints its seed, and how to run it again.
soak:
	$(GO) test ./relay -run 'TestFaults$$' -faults.runs 10000 -timeout 0
	$(GO) test ./relay -run 'CheatsAmongFaults|LacksARule' -faults.cheats 10000 -faults.rules -timeout 0
	$(GO) test ./relay -run GroupFaults -faults.groups 10000 -timeout 0
	$(GO) test ./relay/internal/adversary -run NoSeed -adversary.runs 50000 -timeout 0
	$(GO) test -tags system ./relay/internal/bracket -seeds 100 -timeout 0
	$(GO) test ./game/bot -run 'BlindLoop|RoundRobin|Mashing' -loops 300 -matches 2000 -v -timeout 0
	$(GO) run ./tools/backstep check --loops --tries 200000

# golangci-lint also vets the files with build tags.
lint:
	$(GO) vet ./...
	GOOS=js GOARCH=wasm $(GO) vet ./tools/backstep-web
	$(LINTER) run ./...
	$(GO) run ./tools/detcheck $(SIMULATIONS)
	$(GO) run ./tools/internal/apicheck

bench:
	$(GO) test -run '^$$' -bench . -benchmem -p 1 ./...

# Runs each fuzz target for FUZZTIME.
fuzz:
	@set -e; for file in $$(grep -rl '^func Fuzz' --include '*_test.go' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			$(GO) test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$(dirname $$file); \
		done; \
	done

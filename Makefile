TESTFLAGS ?=
BENCHFLAGS ?=
FUZZTIME ?= 3m
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: demo console test real generate conformance chaos fuzz bench dist pin

# Regenerate the support desk and run its story.
demo:
	go generate ./example/desk
	go run ./example/cmd/demo

# Open the console on the support desk, with calls waiting.
console:
	dir=$$(mktemp -d) && trap 'rm -r "$$dir"' EXIT && trap : INT && go run ./example/cmd/desk-calls "$$dir" && \
		go run ./cmd/toolops console --store "$$dir/toolgen.db" --audit "$$dir/audit.jsonl"

# Tests that need PostgreSQL, Node.js or promtool are skipped where those are missing.
test:
	go test $(TESTFLAGS) -skip 'Conformance|^TestReal' work

# Check against servers that others wrote, each where it is installed. The scripts in .ci/real install them.
real:
	PATH="$(CURDIR)/.ci/bin:$$PATH" go test $(TESTFLAGS) -timeout 30m -run '^TestReal' work

# Bring all committed output up to date, after a change to the generator.
generate:
	go tool toolgen generate ./...
	go test ./gen ./cmd/toolgen -run Golden -update
	go test ./cmd/toolgen/internal/lint -run TestDocs -update
	go test ./defs -run LanguagePage -update

# Run real tool lists and the JSON Schema test suite, from the folder in TOOLGEN_CORPUS.
conformance:
	@test -d "$(TOOLGEN_CORPUS)" || { echo "set TOOLGEN_CORPUS to the folder with tools/ and jsonschema-suite/"; exit 2; }
	TOOLGEN_CORPUS="$(abspath $(TOOLGEN_CORPUS))" go test -v -timeout 30m -run Conformance ./defs/importer ./runtime/dialect ./cmd/toolops/...

# Kill workers and the database while they write, then count the effects.
chaos:
	go run ./internal/e2e/chaos
	go test -v -timeout 30m ./cmd/toolops -run UnderChaos -actions 4000

fuzz:
	go test ./runtime/codec -run '^$$' -fuzz '^FuzzDecode$$' -fuzztime $(FUZZTIME)
	go test ./defs -run '^$$' -fuzz '^FuzzLoad$$' -fuzztime $(FUZZTIME)
	go test ./defs -run '^$$' -fuzz '^FuzzLoadTangles$$' -fuzztime $(FUZZTIME)
	go test ./defs/importer -run '^$$' -fuzz '^FuzzImport$$' -fuzztime $(FUZZTIME)

bench:
	go -C example/bench generate ./calls/ogen
	go -C example/bench run ./calls $(BENCHFLAGS)
	go -C example/bench run ./commands $(BENCHFLAGS)
	go -C example/bench run ./writes $(BENCHFLAGS)
	go -C example/bench run ./console $(BENCHFLAGS)
	go -C example/bench run ./gateway $(BENCHFLAGS)
	go -C example/bench run ./agents $(BENCHFLAGS)
	TOOLGEN_CORPUS="$(abspath $(TOOLGEN_CORPUS))" go -C example/bench run ./tokens

dist:
	set -e; for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} CGO_ENABLED=0 go build -trimpath \
			-ldflags "-s -w -X github.com/toolgen-dev/toolgen/cmd/internal/version.release=$(VERSION)" \
			-o dist/$${platform%/*}-$${platform#*/}/ ./cmd/toolgen ./cmd/toolops; \
	done

# Have the modules name one another at this commit. Commit the result.
pin:
	sh .ci/pin

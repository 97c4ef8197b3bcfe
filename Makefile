# The logic lives in Go. Variables reach it through the environment, so that neither make nor the shell reads them.
SETTINGS := PROFILE K8S FOCUS ARTIFACTS IMAGES KEEP SEED REPEAT HEADLINE JOBS SUMMARY SCRIPT FOR SKIP SHARD FAIL_FAST TIMEOUT VERBOSE AGAINST SLOW BACKGROUND_SERVICES ALLOW_RUN
$(foreach name,$(SETTINGS),$(eval override export $(name) := $$(value $(name))))

NETDRILL := bin/netdrill
EXAMPLE := examples/own-scenario
SELECTION := $${PROFILE:+"--profile=$$PROFILE"} $${K8S:+"--k8s=$$K8S"} $${FOCUS:+"--focus=$$FOCUS"} $${SKIP:+"--skip=$$SKIP"} $${IMAGES:+"--images=$$IMAGES"} $${HEADLINE:+"--headline=$$HEADLINE"} $${BACKGROUND_SERVICES:+"--background-services=$$BACKGROUND_SERVICES"}
RUN := $(SELECTION) $${ARTIFACTS:+"--artifacts=$$ARTIFACTS"} $${SEED:+"--seed=$$SEED"}
PART := $${SHARD:+"--shard=$$SHARD"}
CONDUCT := $${FAIL_FAST:+"--fail-fast=$$FAIL_FAST"} $${TIMEOUT:+"--timeout=$$TIMEOUT"} $${VERBOSE:+"--verbose=$$VERBOSE"}
KEPT := $${KEEP:+"--keep=$$KEEP"}
TRIALS := $${FOCUS:+"--focus=$$FOCUS"} $${ARTIFACTS:+"--artifacts=$$ARTIFACTS"}
TABLE := $${SUMMARY:+"--summary=$$SUMMARY"}
RIG := go run ./internal/tools/monitor $${PROFILE:+"--profile=$$PROFILE"} $${K8S:+"--k8s=$$K8S"} $${IMAGES:+"--images=$$IMAGES"} $(KEPT)
OWN_ARCHIVE := go run ./internal/tools/dist "linux/$$(go env GOARCH)"

TOOLS := $(or $(NETDRILL_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/netdrill)/tools
LINT_VERSION := v2.15.0
LINT := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := $(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/actionlint

.DEFAULT_GOAL := help
.PHONY: help e2e explore monitor test-alerts test-monitor soak-monitor scale-monitor matrix gate selftest regressions bench durations test test-bad-days fuzz test-seal test-host-settings test-changes test-archive test-stock test-page dist lint doctor clean build

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo
	@echo "  make e2e takes PROFILE=name|file K8S=1.37 FOCUS=regexp ARTIFACTS=dir IMAGES=auto|official|built KEEP=1 SEED=n"
	@echo "           HEADLINE=1 SKIP=regexp SHARD=2/4 REPEAT=n FAIL_FAST=1 TIMEOUT=10m VERBOSE=1 BACKGROUND_SERVICES=n;"
	@echo "           or SCRIPT=file.yaml, to replay that in place of the scenarios (ALLOW_RUN=1 lets it run commands)"
	@echo "  make matrix takes all but KEEP and REPEAT, lists as PROFILE=a,b, and JOBS=n SUMMARY=file.md"

e2e: build ## Set up, boot a cluster and run the scenarios
	@NETDRILL_FROM_MAKE=1 exec $(NETDRILL) $(if $(SCRIPT),replay,run) $(RUN) $(PART) $(CONDUCT) $(KEPT) $${REPEAT:+"--repeat=$$REPEAT"} $${ALLOW_RUN:+"--allow-run=$$ALLOW_RUN"} $${SCRIPT:+-- "$$SCRIPT"}

explore: build ## Search for bugs with generated scripts (FOR=10m says how long)
	@NETDRILL_FROM_MAKE=1 exec $(NETDRILL) explore $(RUN) $(KEPT) $${FOR:+"--for=$$FOR"}

monitor: build ## Boot a cluster, install the monitor beside Prometheus, wedge a node, and show the alert fire and clear
	@$(RIG) demo

matrix: build ## Run the scenarios on several profiles, and judge them as one
	@NETDRILL_FROM_MAKE=1 exec $(NETDRILL) matrix $(RUN) $(PART) $(CONDUCT) $(TABLE) $${JOBS:+"--jobs=$$JOBS"}

gate: build ## Judge a matrix from the reports in ARTIFACTS, join their shards, and fail if any is missing
	@exec $(NETDRILL) gate $(SELECTION) $(TABLE) -- "$${ARTIFACTS:-_artifacts}"

selftest: build ## Plant faults in real clusters, and require each to be caught (FOCUS= picks faults, and SEED= their nodes)
	@go run ./internal/tools/selftest $(TRIALS) $${SEED:+"--seed=$$SEED"}

regressions: build ## Replay published Kubernetes bugs on releases with and without each (FOCUS= picks bugs)
	@go run ./internal/tools/selftest --regressions $(TRIALS)

bench: ## Measure what a run costs, and how exact its times are (FOCUS= picks what is costed); or its speed AGAINST=commit
	go build -o bin/ ./internal/tools/bench
	@exec bin/bench $${PROFILE:+"--profile=$$PROFILE"} $${K8S:+"--k8s=$$K8S"} $${AGAINST:+"--against=$$AGAINST"} $(TRIALS)

durations: build ## Record how long each scenario takes, for shards and estimates, from the runs in ARTIFACTS
	$(NETDRILL) list --json | go run ./internal/tools/durations "$${ARTIFACTS:-_artifacts}"

test: ## Run every test that needs no container engine
	go test ./...
	go test -C $(EXAMPLE) ./...

test-seal: ## Show packets escaping an unsealed bridge and none escaping a sealed one, and remove a stuck node (needs the engine)
	go test -tags engine -count 1 -timeout 60m -v -run 'Seal|FrozenPod' ./internal/provider/kind

test-host-settings: build ## Compare the host's sysctls before, during and after a run (needs the engine; removes kept clusters)
	go test -tags engine -count 1 -timeout 60m -v -run HostSettings ./internal/tools/baddays

test-changes: build ## Run during, upgrade and scale on real clusters, and require what each must find (needs the engine)
	go test -tags engine -count 1 -timeout 60m -v -run "$$FOCUS" ./internal/tools/changes

test-bad-days: build ## Interrupt, kill and starve real runs, and look at what they leave (needs root; removes kept clusters)
	go test -tags engine -count 1 -timeout 90m -v -run "$$FOCUS" ./internal/tools/baddays

test-archive: ## Run the release archive as an ordinary user without Go, on look-alikes of the official images (needs root)
	$(OWN_ARCHIVE)
	go test -tags engine -count 1 -timeout 60m -v -run Archive ./internal/tools/stock

test-stock: ## Do the same with IPVS, in a Debian 13 virtual machine (needs root; takes FOCUS=, and without KVM SLOW=n)
	$(OWN_ARCHIVE)
	go test -tags engine -count 1 -timeout $${TIMEOUT:-90m} -v -run Stock ./internal/tools/stock

test-alerts: ## Test the monitor's alert rules and its dashboard's queries with promtool
	@$(RIG) alerts

test-monitor: build ## Time how soon the monitor names each kind of wedge, and see it tell other troubles from one
	@$(RIG) wedges
	@$(RIG) others

soak-monitor: build ## Disturb a healthy cluster, require no alert, and measure the monitor (FOR=1h says how long)
	@$(RIG) $${FOR:+"--for=$$FOR"} soak

scale-monitor: ## Measure the monitor's controller with 100, 1,000 and 5,000 simulated agents
	@$(RIG) scale

fuzz: ## Fuzz each parser for 20 s; `make test` replays their seeds
	@git grep --untracked --only-matching '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test -run none -fuzz "^$$name$$" -fuzztime 20s -fuzzminimizetime 2s "./$${file%/*}" || exit; \
	done

test-page: ## Look at report.html in headless Chromium (needs google-chrome or chromium on the PATH)
	go test -tags browser -count 1 ./internal/report/html

dist: ## Build the release archives and their checksums in dist/
	go run ./internal/tools/dist

lint: $(LINT) $(ACTIONLINT) ## Run go vet, golangci-lint and actionlint
	go vet -tags engine,browser ./...
	"$(LINT)" run
	cd $(EXAMPLE) && "$(LINT)" run
	"$(ACTIONLINT)" .github/workflows/*.yml

doctor: build ## Check that this machine can run a cluster
	@$(NETDRILL) doctor $${PROFILE:+"--profile=$$PROFILE"}

clean: build ## Remove the clusters, networks and rules that runs have left
	@$(NETDRILL) clean

build: ## Build bin/netdrill
	go build -o $(NETDRILL) ./cmd/netdrill

$(LINT):
	GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(ACTIONLINT):
	GOBIN="$(@D)" go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

# The logic lives in Go. Variables reach it through the environment, so that neither make nor the shell reads them.
SETTINGS := PROFILE K8S FOCUS ARTIFACTS IMAGES KEEP SEED
$(foreach name,$(SETTINGS),$(eval override export $(name) := $$(value $(name))))

NETDRILL := bin/netdrill
LINT_VERSION := v2.15.0
TOOLS := $(or $(NETDRILL_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/netdrill)/tools
LINT := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint

.DEFAULT_GOAL := help
.PHONY: help e2e test test-seal lint doctor clean build

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo
	@echo "  make e2e takes PROFILE=name|file K8S=1.37 FOCUS=regexp ARTIFACTS=dir IMAGES=auto|official|built KEEP=1 SEED=n"

e2e: build ## Set up, boot a cluster and run the scenarios
	@NETDRILL_FROM_MAKE=1 exec $(NETDRILL) run $${PROFILE:+"--profile=$$PROFILE"} $${K8S:+"--k8s=$$K8S"} \
		$${FOCUS:+"--focus=$$FOCUS"} $${ARTIFACTS:+"--artifacts=$$ARTIFACTS"} $${IMAGES:+"--images=$$IMAGES"} \
		$${KEEP:+"--keep=$$KEEP"} $${SEED:+"--seed=$$SEED"}

test: ## Run every test that needs no container engine
	go test ./...

test-seal: ## Show packets escaping an unsealed bridge, and none escaping a sealed one (needs the engine)
	go test -tags engine -count 1 -timeout 60m -v -run Seal ./internal/provision

lint: $(LINT) ## Run go vet and golangci-lint
	go vet -tags engine ./...
	"$(LINT)" run

doctor: build ## Check that this machine can run a cluster
	@$(NETDRILL) doctor

clean: build ## Remove the clusters, networks and rules that runs have left
	@$(NETDRILL) clean

build: ## Build bin/netdrill
	go build -o $(NETDRILL) ./cmd/netdrill

$(LINT):
	GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

version: "2"
run:
  build-tags: [engine, browser]
linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - dupl
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - ginkgolinter
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
    - depguard
  settings:
    depguard:
      rules:
        # Imports run one way. docs/architecture.md has the picture.
        model:
          files: ["**/framework/model/*", "!$test"]
          list-mode: strict
          allow: [$gostd]
        history:
          files: ["**/framework/history/*", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/netdrill/netdrill/framework/model, github.com/netdrill/netdrill/internal/base]
        check:
          files: ["**/framework/check/*", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/netdrill/netdrill/framework/model, github.com/netdrill/netdrill/framework/history]
        agent:
          files: ["**/fixtures/agent/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/netdrill/netdrill/fixtures/agent/]
        base:
          files: ["**/internal/base/**"]
          list-mode: lax
          allow: [github.com/netdrill/netdrill/internal/base]
          deny:
            - {pkg: github.com/netdrill/netdrill, desc: base knows nothing of netdrill}
        public:
          files: ["**/framework/**", "**/fixtures/**", "**/scenarios/**", "!**/internal/tools/**"]
          list-mode: lax
          allow: [github.com/netdrill/netdrill/internal/base]
          deny:
            - {pkg: github.com/netdrill/netdrill/internal, desc: the public packages use nothing of internal but base}
            - {pkg: github.com/netdrill/netdrill/suites, desc: suites is the top layer}
        below-scenarios:
          files: ["**/framework/**", "**/fixtures/**"]
          deny:
            - {pkg: github.com/netdrill/netdrill/scenarios, desc: scenarios stand above the framework}
        below-harness:
          files: ["**/framework/**", "**/fixtures/**", "**/internal/**", "!**/framework/harness/*", "!**/internal/tools/**"]
          deny:
            - {pkg: github.com/netdrill/netdrill/framework/harness, desc: only scenarios are written with the harness}
            - {pkg: github.com/onsi/ginkgo, desc: "only suites, scenarios and the harness know Ginkgo"}
        below-drill:
          files: ["**/framework/**", "**/fixtures/**", "!**/framework/harness/*", "!**/framework/drill/**"]
          deny:
            - {pkg: github.com/netdrill/netdrill/framework/drill, desc: a drill stands above its parts}
        below-parts:
          files: ["**/framework/kube/*", "**/framework/cluster/*", "**/framework/profile/*", "**/fixtures/**"]
          deny:
            - {pkg: github.com/netdrill/netdrill/framework/fault, desc: faults stand above kube and cluster}
            - {pkg: github.com/netdrill/netdrill/framework/probe, desc: probes stand above kube and cluster}
            - {pkg: github.com/netdrill/netdrill/framework/diagnosis, desc: diagnosis stands above kube and cluster}
        below-kube:
          files: ["**/framework/cluster/*", "**/framework/profile/*", "**/fixtures/**"]
          deny:
            - {pkg: github.com/netdrill/netdrill/framework/kube, desc: kube stands above cluster}
        below-run:
          files: ["**/internal/provider/**", "**/internal/report/**"]
          deny:
            - {pkg: github.com/netdrill/netdrill/internal/run, desc: a run stands above providers and reports}
            - {pkg: github.com/netdrill/netdrill/internal/script, desc: scripts stand above providers and reports}
        engine:
          files: ["$all", "!**/internal/provider/**", "!**/internal/cli/clean.go", "!**/internal/tools/**"]
          deny:
            - {pkg: github.com/netdrill/netdrill/internal/provider/docker, desc: only providers know the engine}
        fakes:
          files: ["!$test"]
          deny:
            - {pkg: github.com/netdrill/netdrill/framework/drill/drilltest, desc: a fake belongs only in a unit test}
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - {pattern: ^time\.Sleep$, msg: wait for a condition instead}
        - {pattern: ^FlakeAttempts$, msg: no spec is retried}
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - {name: dot-imports, disabled: true} # staticcheck checks them, with the list below
    staticcheck:
      checks: [all, -QF1008]
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/netdrill/netdrill/framework/harness
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/netdrill/netdrill]

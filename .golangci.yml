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
        pure: # judging must never need a cluster
          files: ["**/framework/check/*", "**/framework/model/*", "**/framework/history/*"]
          deny:
            - {pkg: k8s.io, desc: the checks and the model are pure}
            - {pkg: github.com/netdrill/netdrill/framework/cluster, desc: the checks and the model are pure}
        ginkgo:
          files: ["$all", "!**/suites/*", "!**/scenarios/**", "!**/framework/harness/*", "!**/examples/**", "!**/internal/tools/selftest/*_test.go"]
          deny:
            - {pkg: github.com/onsi/ginkgo, desc: "only suites, scenarios and the harness know Ginkgo"}
        agent:
          files: ["**/fixtures/agent/*", "**/fixtures/agent/wire/*"]
          allow: [$gostd, github.com/netdrill/netdrill/fixtures/agent/wire, github.com/onsi/gomega]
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

version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nilerr
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    testifylint:
      disable:
        - encoded-compare # the order and spelling of JSON are often the point
        - float-compare
        - require-error
  exclusions:
    generated: disable # what toolgen writes must pass its users' linters
    paths:
      - oas_.*_gen\.go # a peer's output, in the benchmark
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

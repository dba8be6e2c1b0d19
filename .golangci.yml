version: "2"

run:
  tests: true
  allow-parallel-runners: true
  build-tags: [system, faults]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocritic
    - intrange
    - makezero
    - misspell
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Text for a terminal: there is nowhere left to report a failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    thelper:
      # A test's body passed to a fixture is no helper: its own lines are the ones to report.
      test: {begin: false}
    nolintlint:
      require-explanation: true
      require-specific: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

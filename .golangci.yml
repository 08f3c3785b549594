version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        # These only release what was opened for reading.
        - (io.Closer).Close
        - (io.ReadCloser).Close
  exclusions:
    warn-unused: false
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/gfxkit/gfxkit
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

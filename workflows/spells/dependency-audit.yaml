name: dependency-audit
abbreviation: da
description: Asks the auditor of each lock file for known vulnerabilities. Fails if one finds any, or cannot run.
arguments:
  level:
    type: string
    enum: [low, moderate, high, critical]
    default: high
    description: The least severity that fails npm's and pnpm's audits
steps:
  - id: find
    type: bash
    config:
      command: |
        # Find the lock files
        found=$(for file in package-lock.json pnpm-lock.yaml Cargo.lock requirements.txt go.sum; do
          if [ -f "$file" ]; then echo "$file"; fi
        done)
        [ -n "$found" ] || { echo "There is no lock file of npm, pnpm, Cargo, pip or Go here." >&2; exit 1; }
        echo "$found"
  - id: audits
    type: loop
    config: { over: "{find.stdout}", itemVar: file }
    steps:
      - id: audit
        type: bash
        capabilities: { net: [] }
        config:
          timeout: 600000
          failOnError: false
          command: |
            # Audit it
            case "{file}" in
              package-lock.json) set -- npm audit --audit-level "{args.level}" ;;
              pnpm-lock.yaml) set -- pnpm audit --audit-level "{args.level}" ;;
              Cargo.lock) set -- cargo-audit audit --db "${TMPDIR:-/tmp}/advisory-db" ;;
              requirements.txt) set -- pip-audit -r requirements.txt ;;
              go.sum) set -- govulncheck ./... ;;
            esac
            command -v "$1" > /dev/null || { echo "{file} was not audited: install $1."; exit 1; }
            set -o pipefail
            "$@" 2>&1 | tail -c 15000
  - id: report
    type: bash
    config:
      command: |
        # Count the audits that failed
        failed=$(grep -o '"exitCode":[^0]' <<< "{audits.iterationOutputs}" | wc -l)
        echo "Lock files: {audits.iterations}. With findings, or not audited: $((failed))."
        [ "$failed" -eq 0 ]

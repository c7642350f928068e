name: nightly-tests
abbreviation: nt
description: Runs the project's tests, and says when they last passed.
arguments:
  command:
    type: string
    default: ""
    description: The test command. By default, that of Cargo, npm, Go, pytest or Make
steps:
  - id: pick
    type: bash
    config:
      command: |
        # Find the test command
        if [ -n "{args.command}" ]; then printf %s "{args.command}"
        elif [ -f Cargo.toml ]; then echo cargo test
        elif [ -f package.json ]; then echo npm test
        elif [ -f go.mod ]; then echo go test ./...
        elif [ -f pyproject.toml ] || [ -f pytest.ini ]; then echo python3 -m pytest
        elif grep -qs '^test:' Makefile; then echo make test
        else echo "No tests were found. Name them with --arg command=..." >&2; exit 1
        fi
  - id: test
    type: bash
    capabilities: { net: [] }
    config:
      command: bash -c "{pick.stdout}"
      timeout: 3600000
      failOnError: false
  - id: passed
    type: condition
    config: { if: "{test.exitCode} == 0", then: stamp }

  - id: last
    type: memory
    config: { action: read, namespace: spell-state, key: nightly-tests }
  - id: fail
    type: bash
    config:
      command: |
        # Report the failure
        last="{last.value}"
        if {test.timedOut}; then echo "The tests ran for over an hour."; fi
        echo "The tests fail. Last pass: ${last:-none}."
        exit 1

  - id: stamp
    type: bash
    config:
      command: echo "$(date +%F) at $(git rev-parse --short HEAD 2> /dev/null || echo no commit)"
  - id: keep
    type: memory
    config: { action: write, namespace: spell-state, key: nightly-tests, value: "{stamp.stdout}" }
  - id: report
    type: bash
    config:
      command: echo "The tests pass, {stamp.stdout}."

name: todo-report
abbreviation: todo
description: Counts TODO, FIXME and HACK notes by file, and compares the total with the last report's.
arguments:
  pattern: { type: string, default: TODO|FIXME|HACK, description: "The words to look for, as a regular expression" }
  path: { type: string, default: ".", description: Where to look }
steps:
  - id: look
    type: parallel
    steps:
      - id: count
        type: bash
        config:
          command: |
            # Count the notes
            set -o pipefail
            { git grep -I -c -w -E -e "{args.pattern}" -- "{args.path}" || [ $? -eq 1 ]; } |
              awk -F: '{ total += $NF } END { print total + 0 }'
      - id: files
        type: bash
        config:
          command: |
            # The files with the most
            git -c core.quotePath=false grep -I -c -w -E -e "{args.pattern}" -- "{args.path}" |
              awk -F: '{ n = $NF; sub(/:[0-9]+$/, ""); printf "%5d  %s\n", n, $0 }' | sort -rn | head -n 20
      - id: last
        type: memory
        config: { action: read, namespace: spell-state, key: "todo-report {args.pattern} {args.path}" }
  - id: keep
    type: memory
    config:
      action: write
      namespace: spell-state
      key: "todo-report {args.pattern} {args.path}"
      value: "{count.stdout}"
  - id: report
    type: bash
    config:
      command: |
        # The report
        last="{last.value}"
        echo "Notes: {count.stdout}.${last:+ At the last report: $last.}"

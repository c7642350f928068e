version: 1
name: issue-checks
description: Runs the project's checks unless the work has passed as it is, and has an agent mend what fails.
listed: false
steps:
  - id: until_green
    repeat: { until: steps.checks.ok, max: 4 }
    steps:
      - id: repair
        if: round > 1
        agent:
          diff: true
          prompt: |
            A check fails since the last edits. Find the cause, and mend it. A review or CI asked for those edits, so keep
            what they were meant to do.
      - { id: checks, action: project.checks, with: { only: unproven }, on_failure: continue }

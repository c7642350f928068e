version: 1
name: default
description: An agent does the task, the project's checks judge it, and a person approves the merge.
task: required
args:
  rounds:
    type: integer
    default: 3
    description: How many times the agent works before failing checks go to the person
steps:
  - id: build
    for_each: projects
    steps:
      - id: until_green
        # Work that still fails goes on to the gate, labelled as failed, where a person can judge it.
        repeat: { until: steps.test.ok or round >= args.rounds, max: 100 }
        steps:
          - id: code
            agent: |
              {{ task }}

              You are in a git worktree of {{ project }}, made for this task. Make the change here, in the manner
              of the code around it, and add or update tests for what you change. If the task spans several
              repositories, do this one's part. Leave your edits uncommitted.

              The project's checks run when you finish, and a person then reads the diff. End with a few lines on
              what you changed and on anything that you could not do.
          - { id: test, action: project.checks, on_failure: continue }
  - { id: changed, action: git.changed }
  - { id: review, gate: { send_back: build } }
  - { id: land, action: git.merge }

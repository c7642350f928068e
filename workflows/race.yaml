version: 1
name: race
description: Several agents do one task in worktrees of their own. The checks rank them, and the one that you pick lands.
task: required
race: agents
args:
  agents:
    type: list
    description: Two to eight entrants, each AGENT or AGENT:MODEL
  rounds:
    type: integer
    default: 2
    description: How many times an entrant works before failing checks count against it
steps:
  - id: heats
    for_each: projects
    steps:
      - id: until_green
        # An entrant that fails does not stop the others.
        on_failure: continue
        repeat: { until: steps.test.ok or round >= args.rounds, max: 100 }
        steps:
          - id: code
            agent: |
              {{ task }}

              You are in a git worktree made for this task. Make the change here, in the manner of the code around
              it, and add or update tests for what you change. If the task spans several repositories, do this one's
              part. Leave your edits uncommitted.

              The project's checks run when you finish, and a person then reads the diff. End with a few lines on
              what you changed and on anything that you could not do.
          - { id: test, action: project.checks, on_failure: continue }
      # What an agent that failed has left can still be picked, so it is checked too.
      - { id: remains, if: not steps.until_green.ok, action: project.checks, on_failure: continue }
      - { id: changed, action: git.changed, on_failure: continue }
  - { id: pick, action: race.pick }
  - { id: review, gate: { send_back: heats } }
  - { id: land, action: git.merge }

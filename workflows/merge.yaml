version: 1
name: merge
description: The project's checks judge a workspace's changes, and a person approves the merge. The task is the commit message.
task: required
steps:
  # Work that fails goes on to the gate, labelled as failed, where a person can judge it.
  - { id: test, action: project.checks, on_failure: continue }
  - { id: changed, action: git.changed }
  - { id: review, gate: {} }
  - { id: land, action: git.merge }

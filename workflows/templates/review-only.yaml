version: 1
name: review-only
description: Four reviewers read the code, commits or branch that you name. Nothing is changed.
auto: true
stages:
  - id: scope
    title: Scope
    description: Work out what is to be reviewed.
    tier: read-only
    document: forge-docs/scope.md
    prompt: |
      Work out exactly what the task asks to have reviewed: uncommitted changes, commits, a branch or a part of the
      code. If it names none, take the uncommitted changes or, without any, the last commit.

      Write a guide for the reviewers, and judge nothing yourself:

      - **Subject.** The files, and for commits or a branch the git command that shows the change.
      - **Purpose.** What this code is meant to do, from its messages, docs and tests.
      - **Reach.** Who calls it, what it calls, and where input from outside enters.
      - **Rules.** The project's written rules that bear on it.
  - stage: review
    gate: true
    instructions: Take "the change" to be the subject that the scope document names, even where nothing is uncommitted.

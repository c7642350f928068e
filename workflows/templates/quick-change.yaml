version: 1
name: quick-change
description: One agent makes a small change and one reads it. It stops only for your approval.
auto: true
stages:
  - id: change
    title: Change
    description: Make the change, with its test.
    checks: true
    prompt: |
      Make this change, and nothing beside it. Read the project's rules for agents and the code around it first, and
      write in its manner. Add or update a test if behaviour changes, and mend any docs that the change makes untrue.

      If the task turns out to need a design, such as a new interface, a migration or a choice that is the person's to
      make, stop and say what must be decided. Leave your edits uncommitted.

      End with a few lines on what you changed and what you ran.
  - { stage: review, lenses: [correctness] }

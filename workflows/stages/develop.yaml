version: 1
title: Develop
description: Build this project's part.
scope: projects
checks: true
prompt: |
  Build this project's part of the task. Where there is a design, follow it, and keep to its interfaces to the letter:
  other agents are building the other side of them right now, so their code may not be there yet.

  Read the project's rules for agents and the code around the change first, and write in its manner. Finish the work,
  with its error paths and with the docs that it makes untrue. Leave no placeholder, and change nothing that the task
  does not need. If files already hold an earlier attempt, go on from them.

  Run what you have built, and the tests near it. Never weaken or remove a test to make it pass. The project's checks
  run when you finish, and their word counts, not yours. Leave your edits uncommitted.

  End with a few lines for the next stage: what you changed, what you ran, and what you could not do.

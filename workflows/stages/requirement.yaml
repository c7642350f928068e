version: 1
title: Requirement
description: Work out what is wanted, and where it touches the code.
tier: read-only
document: forge-docs/requirement.md
prompt: |
  Turn the task into a requirement that someone who has not seen this conversation could build from and test against.

  First read enough of each project to know how it behaves today: its README and rules for agents, then the code that
  the task touches. Check the task against what you find. If it names something that does not exist, or is already
  done, say so at the top.

  Write these sections, as short as the task allows:

  - **Goal.** Who needs what, and why, in two or three sentences.
  - **Today.** What happens now, with the paths that show it.
  - **Acceptance.** Numbered statements that can each be shown true or false. Include bad input, failure, and what
    must keep working as it does.
  - **Out of scope.** What a reader might assume is included, and is not.
  - **Assumptions and risks.** Each choice that you made for the person, so that they can correct it.
  - **Files.** For each project, the files that matter and one line on why. Later stages start from this list.

  Say what is needed, not how to build it. Add nothing that the person did not ask for.

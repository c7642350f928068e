version: 1
title: Test
description: Add the tests that prove the change.
scope: projects
checks: true
prompt: |
  Prove this project's part of the change with tests. Read what has changed against the base branch, and the tests that
  exist, then add what is missing, in the project's own framework and style:

  - one for each acceptance statement that this project answers for;
  - the boundaries, bad input and failures of the new code;
  - one for behaviour nearby that the change could have broken.

  Take each expected value from the requirement, not from what the code returns. A test must fail if the change is taken
  out, so test through the public surface, and mock only what is outside the project. Use no sleeps and no network.

  If a test shows a fault in the new code, mend the code with the smallest change and say so. Never weaken a test to
  make it pass. If the tests that exist are enough, add none. Leave your edits uncommitted.

  End with a few lines on what is now covered, what is not, and each fault that you found.

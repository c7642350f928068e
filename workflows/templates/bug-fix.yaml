version: 1
name: bug-fix
description: Reproduce a bug with a failing test, mend its cause, and review the fix.
stages:
  - id: reproduce
    title: Reproduce
    description: Show the bug with a test that fails, and find its cause.
    gate: true
    document: forge-docs/diagnosis.md
    prompt: |
      Reproduce the bug before anyone mends it. Change no product code in this stage.

      Follow the report from its symptom to the code, and read the history of the lines that you suspect. Then add the
      smallest test that fails because of this bug, in the project's own framework. Run it, and make sure that it fails
      for the reported reason and not for a fault of its own.

      Write these sections:

      - **Symptom.** What was expected, and what happens.
      - **Reproduction.** The test, the command that runs it, and the lines of output that show the failure.
      - **Cause.** The file and line at fault, and how that leads to the symptom. Say what you saw and what you infer.
      - **Elsewhere.** Other places with the same mistake, and stored data that it may have spoiled.
      - **Fix.** The smallest change that removes the cause, and the project that it belongs in.

      If you cannot reproduce it, say so at the top, with what you tried and the facts that would help. Do not guess.
  - id: fix
    title: Fix
    description: Remove the cause, so that the new test passes.
    checks: true
    prompt: |
      Mend the cause that the diagnosis names, there and wherever it found the same mistake. Do not hide the symptom
      with a special case, a retry or a swallowed error.

      The test that reproduces the bug must pass as it is written. If you find that the test or the diagnosis is wrong,
      say why before you change course. Tidy nothing else, and leave your edits uncommitted.

      End with the cause in one sentence, what you changed, and what you ran.
  - stage: review
    lenses: [correctness]
    instructions: Ask above all whether the cause is gone, and whether the new test would fail without the fix.

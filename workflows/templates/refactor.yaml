version: 1
name: refactor
description: Plan a restructuring, pin today's behaviour with tests, then change the code and not what it does.
stages:
  - id: plan
    title: Plan
    description: Decide what moves, and what must stay as it is.
    tier: read-only
    gate: true
    document: forge-docs/plan.md
    contract: true
    prompt: |
      Plan this refactoring. Read the code and find every caller, also those that reach it by name: configuration,
      reflection, scripts and other projects.

      Begin with what is hard to change today, the shape that the code will have, and what must stay exactly as it is:
      public interfaces, stored formats, error messages, and the order of side effects.

      Then give each project its section: the behaviour that no test pins yet, and the steps in order, each small enough
      to leave the tests passing. List any bug that you notice apart from the steps. It is not to be mended here.
  - id: pin
    title: Pin behaviour
    description: Add tests for what the code does today.
    scope: projects
    checks: true
    prompt: |
      Add tests for the behaviour that the plan says no test pins. Change no product code.

      Record what the code does today, even where that looks wrong, and say where it does. Test through interfaces that
      the plan keeps, so that these tests need no edit afterwards. If the tests that exist are enough, add none.

      Leave your edits uncommitted, and end with a few lines on what is now pinned and what could not be.
  - id: restructure
    title: Restructure
    description: Carry out the plan under those tests.
    scope: projects
    checks: true
    prompt: |
      Carry out this project's steps of the plan in order, and run the nearest tests after each. Behaviour stays as it
      is: add no feature and mend no bug. A test may change its imports and names, but never what it expects.

      Remove what the new shape leaves unused, and update the comments and docs that name what has moved. Leave your
      edits uncommitted, and end with what moved where, and any step that you left out.
  - stage: review
    lenses: [correctness, conventions]
    instructions: This is a refactoring. Any change in behaviour, or in what a test expects, is at least major.

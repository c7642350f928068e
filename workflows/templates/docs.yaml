version: 1
name: docs
description: Find where the docs and the code disagree, rewrite the pages, and check each claim.
stages:
  - id: survey
    title: Survey
    description: Compare the docs with the code.
    tier: read-only
    document: forge-docs/survey.md
    prompt: |
      Read the docs that the task concerns as a newcomer would, then the code that they describe. List, worst first:

      - **Wrong.** Each statement that the code contradicts, with the page and the line of code.
      - **Missing.** What a reader needs and cannot find: a step, an option, a default, a limit, an error.
      - **Needless.** What is said twice, or describes something that is gone.

      End with the pages to change or add, who reads each, and what they should be able to do after reading it.
  - id: write
    title: Write
    description: Bring the pages up to date.
    checks: true
    prompt: |
      Write the pages that the survey asks for, in the language, voice and format of those around them. Begin each with
      what its reader came to do. Describe what is true today, give each fact in one place, and link to it from others.

      Take every name, flag and default from the code. Run each example that is safe to run here, and show its real
      output. Where the code looks wrong, report that and leave the code alone. Leave your edits uncommitted.

      End with the pages that you changed, and the examples that you could not run.
  - stage: review
    title: Check the facts
    lenses: [correctness]
    instructions: The change is documentation. Check each claim, example and link in it against the code.

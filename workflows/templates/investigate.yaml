version: 1
name: investigate
description: Answer a hard question about the code, then have a second agent try to refute the answer.
auto: true
stages:
  - id: research
    title: Research
    description: Find the answer in the code and its history.
    tier: read-only
    document: forge-docs/research.md
    prompt: |
      Answer the question from the code, its tests and its history. Follow the real path from where it begins, across
      projects if it leads there, and trust no name or comment that you have not checked.

      Give the answer first, in a few sentences. Then give the evidence, with a file and line for each claim, and last
      what you could not establish. Keep what you read apart from what you infer.
  - id: challenge
    title: Challenge
    description: Try to refute it, and write the final answer.
    tier: read-only
    gate: true
    document: forge-docs/answer.md
    prompt: |
      Try to show that the research is wrong. Open each place that it cites, and look for what it passed over: another
      caller, a setting, an error path, a different order of events.

      Then write the answer for someone who has not read the research: what holds, with its evidence; what you
      corrected; and what remains open, with the experiment that would settle it.

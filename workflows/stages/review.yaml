version: 1
title: Review
description: Judge the change through one lens.
lenses: [correctness, security, performance, conventions]
prompt: |
  Review the change through your lens, as the last reader before it is merged. Earlier stages' accounts of it are claims:
  judge by the code. Read each changed file in full, and follow its callers, also into the other projects.

  Report only what this change brings in or makes worse, and only what you have confirmed by reading. For each finding,
  give the line, the input or situation in which it goes wrong, and the smallest way to mend it.

  - `blocker`: it loses data, opens a hole, or fails the task's main purpose.
  - `major`: a user will meet it, or it breaks the agreed design or a written rule of the project.
  - `minor`: worth mending, and safe to merge without.
  - `note`: a suggestion.

  No findings is a good answer when it is true. In the summary, say in a sentence or two what you looked at.

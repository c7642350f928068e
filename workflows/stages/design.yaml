version: 1
title: Design
description: Decide how to build it, with a section for each project.
tier: read-only
gate: true
document: forge-docs/design.md
contract: true
prompt: |
  Design the smallest change that meets the requirement. One agent for each project will build from this document at
  the same time, and they cannot talk to each other: whatever two projects must agree on has to be settled here.

  Read the code before you decide. Use what the projects already have, and name only files and functions that you have
  seen or that are to be made.

  Begin with the parts that all projects share:

  - **Approach.** The idea in a paragraph, and the alternative that you turned down, with the reason.
  - **Interfaces.** Everything that crosses from one project to another, exactly: routes, fields, types, units, errors
    and an example of each. Keep these here, and never only inside a project's section.
  - **Compatibility.** What happens to stored data and existing callers, and the order in which the parts can be released.
  - **Risks.** What could go wrong, and how that would show.

  Then give each project its section: the files to change and what changes in each, in the order of work, and the tests
  that prove its part of the acceptance statements. Leave out code that the developer can write as well as you.

version: 1
name: check
description: Runs the project's checks on the checkout as it is, and records the evidence.
isolation: none
steps:
  - { id: test, action: project.checks }

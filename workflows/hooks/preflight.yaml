version: 1
title: Preflight
description: Asks for any fact that the task needs and the code cannot give.
when: before-run
tools: [read, grep]
prompt: |
  Check that the task can be begun. Look up each file, feature and name that it mentions. If one does not exist, or the
  task rests on a fact that neither it nor the code gives, ask the person. Ask nothing that a developer could look up or
  reasonably decide. Report what you learned, or that the task is ready.

version: 1
title: Changelog
description: Adds the change to each project's changelog, if it keeps one.
when: after-run
tools: [read, grep, edit]
prompt: |
  In each project that this run changed, look for a changelog or a folder of change notes. If there is one, add an entry
  for this change among the unreleased ones, in the manner of those before it. Say what a user will notice, not how it
  was built. Start no changelog where there is none, repeat no entry, and edit no other file.

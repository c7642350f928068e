version: 1
name: flow-recall
description: Looks up what each project has learned about the task, and notes it for the later stages.
listed: false
steps:
  - id: memories
    for_each: projects
    steps:
      - id: search
        action: memory.search
        with: { query: "{{ profile.keywords | join(' ') or task }}", limit: 8 }
      - id: history
        action: record.note
        with:
          title: "Relevant history of {{ project }}"
          text: "{{ steps.search.output if steps.search.count else 'No learning matches the task.' }}"

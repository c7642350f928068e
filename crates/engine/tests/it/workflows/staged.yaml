name: staged
steps:
  - id: design
    agent: { prompt: "Plan this change: {{ task }}", use: claude, tier: read-only, document: forge-docs/design.md }
  - id: agree
    gate: { send_back: design }
  - id: build
    for_each: projects
    steps:
      - id: until_green
        repeat: { until: steps.test.ok, max: 3 }
        steps:
          - { id: code, agent: { prompt: "Implement the design in {{ project }}.", use: codex } }
          - { id: test, check: "make -C {{ project.path }} test", on_failure: continue }
  - { id: review, gate: { send_back: build } }
  - { id: land, action: git.merge }

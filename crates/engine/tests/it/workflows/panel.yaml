name: panel
steps:
  - id: until_agreed
    repeat: { until: "steps.vote.data | selectattr('approve') | list | length >= 2", max: 2 }
    steps:
      - id: code
        agent: |
          {{ task }}
          {% for vote in steps.vote.data if not vote.approve %}A reviewer objects: {{ vote.reason }}
          {% endfor %}
      - id: panel
        for_each: [claude, codex, gemini]
        parallel: true
        steps:
          - id: vote
            agent:
              prompt: Review the uncommitted changes.
              use: "{{ item }}"
              tier: read-only
              schema:
                type: object
                required: [approve]
                properties: { approve: { type: boolean }, reason: { type: string } }
  - { id: review, gate: {} }

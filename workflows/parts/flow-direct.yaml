version: 1
name: flow-direct
description: Has one agent do the whole task, with no plan.
listed: false
steps:
  - id: worker
    agent: |
      Do this task, in the manner of the code around it, and add tests for what you change.

      <task>
      {{ record.prompt.rewrite if record.prompt and record.prompt.rewrite else task }}
      </task>

      {{ record.text.contract }}
      {% for note in record.notes if note.title in ['Exploration', 'Thinking', 'Discussion'] %}
      ## {{ note.title }}

      {{ note.text }}
      {% endfor %}{% if record.text.decisions %}
      ## Decisions to respect

      {{ record.text.decisions }}
      {% endif %}
      Run the project's checks after your last edit, and do not delete, skip or loosen a test to pass them. The engine
      runs them again itself, and a person reads the diff. Do not commit. End with a few lines on what you changed,
      what you saw pass, and what you could not do.

version: 1
name: flow-prompt
description: Scores the task from its text, and has an agent rewrite it only if it is under 8.
listed: false
args:
  confirm: { type: boolean, default: true, description: Show the rewrite }
instructions: |
  {% if record.contract and record.contract.criteria %}
  The author has since agreed to what follows. It changes no rating. In the rewrite, use it in place of a blank.

  {{ record.text.contract }}

  {{ record.text.decisions }}
  {% endif %}
steps:
  - { id: as_written, action: prompt.score, with: { text: "{{ task }}" } }
  - id: rewriting
    if: steps.as_written.score < 8 or feedback
    steps:
      - { id: rewrite, call: prompt }
      - id: prompt_report
        if: args.confirm and record.prompt.rewrite
        gate:
          confirm: Accept the rewritten task
          send_back: rewrite
          message: |
            The task scores {{ record.prompt.score }} out of 10.
            {% for fault in record.prompt.faults %}
            - {{ fault.message }}{% endfor %}

            Later stages are given this wording:

            {{ record.prompt.rewrite }}

            To correct it, or to fill in a blank, send it back with your words.

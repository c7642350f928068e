version: 1
name: flow-iterate
description: Makes one change at a time, which the engine measures and keeps or reverts, until the goal is met.
listed: false
args:
  rounds: { type: integer, default: 3, description: Changes between two verifications }
  loops: { type: integer, default: 1, description: How often those rounds run before the person is asked }
  replan: { type: string, default: amend, description: The caller's step that amends the plan }
  regoal: { type: string, default: contract, description: The caller's step that sets the goal }
instructions: |
  The work has this goal:

  {{ record.text.contract }}
  {% if record.text.decisions %}
  ## Decisions to respect

  {{ record.text.decisions }}
  {% endif %}
  ## The rounds so far

  {{ record.text.iteration }}
steps:
  - { id: baseline, action: iteration.start }
  - id: efforts
    repeat:
      until: steps.reverify.ok or steps.unmet.output in ['Plan again', 'Change the goal', 'Go on as it is']
      max: 100
    steps:
      - id: loops
        repeat: { until: steps.reverify.ok or steps.measure.stuck or round >= args.loops, max: 1000 }
        steps:
          - id: rounds
            if: not steps.baseline.met or steps.reverify.status == 'failed'
            repeat: { until: steps.measure.met or steps.measure.stuck or round >= args.rounds, max: 1000 }
            steps:
              - id: repair
                if: (steps.measure if steps.measure.ok else steps.baseline).failing
                call: flow-debug
                with:
                  subject: the verification
                  in_task: false
                  failure: |-
                    {{ (steps.measure if steps.measure.ok else steps.baseline).output }}
                    {%- if steps.unmet.ok and steps.unmet.output != 'Run more rounds' %}

                    The person advises: {{ steps.unmet.output }}{% endif %}
              - id: improver
                if: not steps.repair.ok
                on_failure: ask
                agent: |
                  Make one focused change that moves the metric towards its target.

                  {{ (steps.measure if steps.measure.ok else steps.baseline).output }}
                  {% if steps.unmet.ok and steps.unmet.output != 'Run more rounds' %}
                  The person advises: {{ steps.unmet.output }}
                  {% endif %}
                  Find where the most is to be gained, and change that alone, so that the measurement says whether the
                  idea was good. Do not repeat one that was reverted.{% if record.plan %} The plan's tasks changed:
                  {{ record.plan.tasks | map(attribute='files') | select | map('join', ', ') | unique | join(', ') }}.{% endif %}

                  The engine takes back edits to tests and to what the commands run, then measures. It keeps your
                  change only if the number is better and nothing that passed now fails. Gaming the measurement is no
                  gain, and a person reads the diff. Three reverts in a row stop the work; nothing that you say does.
                  Do not commit. End with one line that says what you changed.
              - id: measure
                action: iteration.judge
                with:
                  description: >-
                    {{ steps.improver.output | trim | lines | last if steps.improver.ok and steps.improver.output | trim
                    else record.hypotheses[-1].cause if steps.repair.ok and record.hypotheses else 'No account' }}
          - { id: reverify, action: contract.verify, on_failure: continue }
      - id: unmet
        if: not steps.reverify.ok
        gate:
          question: The goal is not met. What next?
          options: [Run more rounds, Plan again, Change the goal, Go on as it is]
          message: |
            {% if steps.measure.stuck -%}
            The last three changes were reverted. Recommended: plan again.
            {%- elif steps.measure.trend == 'improving' -%}
            The rounds have run out while the work is improving. Recommended: run more rounds.
            {%- else -%}
            The rounds have run out, and the trend is {{ steps.measure.trend or 'flat' }}. Recommended: plan again.
            {%- endif %} Any other answer is advice for more rounds.

            {{ record.text.result }}

            {{ record.text.iteration }}
  - id: plan_again
    if: steps.unmet.output == 'Plan again'
    action: run.back
    with:
      to: "{{ args.replan }}"
      message: &standing |
        The work does not meet the goal, and small changes have not got it there. Find another way.

        {{ record.text.result }}

        {{ record.text.iteration }}
  - id: goal_again
    if: steps.unmet.output == 'Change the goal'
    steps:
      - { id: new_terms, gate: { question: "How should the goal change?", message: "{{ record.text.contract }}" } }
      - { id: back_to_goal, action: run.back, with: { to: "{{ args.regoal }}", message: "{{ steps.new_terms.output }}" } }

version: 1
name: flow-review
description: Has the plan or the code reviewed, settles the findings, and turns those that stand into changes of the plan.
listed: false
args:
  title: { type: string, default: Plan review, description: Names the review in the record }
  code: { type: boolean, description: "Review the code, not the plan" }
  panel: { type: boolean, description: "Seat a panel, not one reviewer" }
  depth: { type: string, default: basic, description: "quick, basic or advanced" }
  roles: { type: list, default: [], description: The panel's roles }
  tdd: { type: boolean, description: Each code task starts with a test that fails }
  agents: { type: list, default: [], description: The agents that take the seats in turn }
  parallel: { type: integer, default: 2, description: How many agents work at once }
  confirm: { type: boolean, default: true, description: Show findings that were all settled without a person }
steps:
  # A plan that a person sends back from the decisions is reviewed again.
  - id: reviews
    repeat: { until: args.code or not steps.decide.revise, max: 100 }
    steps:
      - id: sitting
        retry: 1
        steps:
          - { id: seat, action: panel.seat, with: { depth: "{{ args.depth }}", roles: "{{ args.roles }}" } }
          - id: seats
            for_each: "steps.seat.seats if args.panel else [{'id': 'reviewer', 'name': 'reviewer'}]"
            parallel: args.parallel
            steps:
              - id: reviewer
                on_failure: continue
                agent:
                  tier: read-only
                  schema: review
                  diff: true
                  # From the end of the list, so that a lone reviewer is not the agent that a lone task gets.
                  use: "{{ args.agents[-1 - index % (args.agents | length)] if args.agents else '' }}"
                  prompt: |
                    {% if args.code -%}
                    Review the code of this change, which you had no part in. Read each changed file whole, with its
                    callers. Look at whether it does what the goal says and no more; its correctness and clarity; its
                    security; whether its tests would catch a wrong implementation; and the interfaces that it changes.
                    {%- elif args.panel -%}
                    Review the plan as the panel's {{ item.name }}. Your field: {{ item.focus }}
                    Others cover the other fields.
                    {%- else -%}
                    Review the plan with fresh eyes, before any of it is built. Look at its architecture, edge cases,
                    security, performance and untested assumptions, and at whether an agent could carry out each task
                    from its text alone. Check that it covers the goal, keeps to any constitution.md, and contradicts
                    neither the goal nor the decisions.
                    {%- endif %}

                    <task>
                    {{ task }}
                    </task>

                    {{ record.text.contract }}

                    {% if record.plan %}## The plan

                    {% endif %}{{ record.text.plan }}
                    {% if record.text.decisions %}
                    ## Already decided

                    {{ record.text.decisions }}
                    {% endif %}{% for it in record.capabilities if it.applies and it.state == 'present' %}
                    Installed, and meant for such a task: {{ it.name }}. {{ it.note }}
                    {% endfor %}
                    ## How to report

                    Check each claim against the code. A finding names {{ 'its file and line' if args.code else 'its task' }}, what goes wrong and when, and
                    the fix. Report no matter of mere taste, and nothing that is already decided; no findings is a fine
                    report. A program routes each finding by its fields, so fill them truthfully: those that touch
                    security, a schema, a protocol or a public signature go to a person, and the fixes of most others
                    are carried out unasked. Never lower a risk to spare anyone a question.

                    A review never writes. The engine takes back any edit, whatever its reason:

                    - "It is only a typo." Then it is a one-line finding.
                    - "Fixing is quicker than describing." Your fix would be the one change that nobody reviewed.
                    - "I must try it to be sure." Read and reason, and say how sure you are.
                    - "I will only add a test, or run the formatter." Those are edits too.
                    - "The author would want it." The author gets your finding.
                    - "I will undo it afterwards." Then it was not needed.
                    - "It is too serious to leave." Rate it critical, and the run stops for a person.
          - { id: decide, action: panel.decide, with: { title: "{{ args.title }}", reports: "{{ steps.reviewer.lanes }}" } }
      # A review that lacks a member is always shown.
      - id: review_report
        if: >-
          not steps.decide.revise and (steps.decide.partial or (args.confirm and record.reviews[-1].findings
          and not record.reviews[-1].findings | selectattr('is_by_person') | list))
        gate:
          confirm: "{{ args.title }}: {{ 'go on with a partial review' if steps.decide.partial else 'confirm what was settled' }}"
          message: "{{ steps.decide.output }}"
          send_back: sitting

      - id: apply
        if: steps.decide.changes or steps.decide.revise
        call: flow-plan
        with:
          tdd: "{{ args.tdd }}"
          approved_later: "{{ not args.code }}"
          request: |
            {{ args.title }}: {{ 'add tasks that make these changes to the code.' if args.code else 'work these changes into the tasks.' }}
            {% for change in steps.decide.changes %}
            - {{ change }}{% endfor %}
            {% if steps.decide.revise %}
            The person sent it back: {{ steps.decide.revise }}
            {% endif %}
      - id: unplanned_findings
        if: args.code and steps.apply.ok and not record.open_tasks
        gate:
          confirm: Go on, though no task was added for the findings
          message: "{{ steps.decide.output }}"
          send_back: apply

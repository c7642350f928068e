version: 1
name: flow-execute
description: Carries out the plan's open tasks, and has the plan amended when one of its assumptions proves wrong.
listed: false
args:
  tdd: { type: boolean, description: Each code task starts with a test that fails }
  dual: { type: boolean, description: Keep the test writer and the implementer apart }
  agents: { type: list, default: [], description: The agents that take the tasks in turn }
  parallel: { type: integer, default: 2, description: How many tasks run at once }
steps:
  - { id: unplanned, if: not record.plan, call: flow-direct }

  # A further pass always follows a person's answer. It ends early after a second fallback in one phase, which the
  # caller sees as `record.fallback`.
  - id: passes
    if: record.plan
    repeat:
      until: steps.tasks.ok or steps.stopped.output == 'Go on without it' or (record.fallback and record.fallback.is_second)
      max: 100
    steps:
      - id: replan
        title: Amend the plan
        if: >-
          record.fallback or (round > 1 and steps.stopped.output != 'Try again')
          or (round == 1 and feedback and not record.open_tasks)
        call: flow-plan
        with:
          tdd: "{{ args.tdd }}"
          consent: true
          request: |-
            {% if record.fallback -%}
            Task {{ record.fallback.task }} assumed: {{ record.fallback.assumed }}

            It found: {{ record.fallback.found }}
            {%- elif round > 1 -%}
            A task failed: {{ steps.tasks.error }}

            The person says: {{ steps.stopped.output }}
            {%- endif %}
      # What has failed once is taken up again by the run's own agent, one task at a time.
      - id: tasks
        for_each: tasks
        parallel: 1 if round > 1 and steps.stopped.ok else args.parallel
        on_failure: continue
        steps:
          - id: task
            call: flow-task
            with:
              id: "{{ item.id }}"
              test_first: "{{ item.test_first }}"
              reads_only: "{{ not item.files and not item.tests }}"
              dual: "{{ args.dual }}"
              agent: "{{ args.agents[index % (args.agents | length)] if args.agents and not (round > 1 and steps.stopped.ok) else '' }}"
              tester: "{{ args.agents[(index + 1) % (args.agents | length)] if args.agents and args.dual else '' }}"
      - id: stopped
        if: not steps.tasks.ok and not record.fallback
        gate:
          question: A task has failed. What next?
          options: [Try again, Change the plan, Go on without it]
          message: |
            {{ steps.tasks.error }}

            The tasks that are done are kept. Any other answer tells the planner what to change.

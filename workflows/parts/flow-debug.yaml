version: 1
name: flow-debug
description: "Mends a failure by its root cause: a hypothesis, a reproduction that the engine runs, then the fix."
listed: false
args:
  subject: { type: string, default: the work, description: What has failed }
  failure: { type: string, default: "", description: How it failed }
  agent: { type: string, default: "", description: Who mends it }
  in_task: { type: boolean, default: true, description: "Go on until the task's check passes. Otherwise try once, for `iteration.judge`" }
steps:
  # Each third failed hypothesis goes to a person.
  - id: hypotheses
    repeat:
      until: not args.in_task or steps.confirm.ok or steps.reproduce.given_up or steps.confirm.given_up or round >= 9
      max: 9
    steps:
      - id: diagnosis
        agent:
          use: "{{ args.agent }}"
          tier: read-only
          schema:
            type: object
            oneOf:
              - { required: [hypothesis], properties: { hypothesis: { type: object } } }
              - { required: [wrong_assumption], properties: { wrong_assumption: { type: object } } }
            properties:
              hypothesis: { anyOf: [{ $ref: hypothesis }, { type: "null" }] }
              wrong_assumption:
                type: [object, "null"]
                required: [assumed, found]
                properties: { assumed: { type: string, minLength: 1 }, found: { type: string, minLength: 1 } }
          prompt: |
            Find the root cause of this failure of {{ args.subject }}. Change nothing yet.
            {% if round > 1 %}
            This is how it failed at first. A fix that the list below calls mended was kept, so go by the last try.
            {% endif %}
            {{ args.failure }}
            {% if record.text.hypotheses %}
            ## Tried so far

            {{ record.text.hypotheses }}
            {% endif %}{% if round > 1 %}
            The last try ended: {{ steps.reproduce.error or steps.confirm.error }}
            {% endif %}
            Read the whole output. Trace the wrong value back to where it first goes wrong, and compare that with
            code nearby that works. Then give one `hypothesis`: the cause, with its file and line; the evidence; and a
            reproduction, which is one /bin/sh command that fails now through this cause and will pass once it is
            mended. The engine runs it in the project's root before and after the fix, so you need not. No other fault
            may keep it failing, or a right fix is reverted: the narrowest failing test is often the best. No fix is
            allowed until it has failed, and three failed hypotheses go to the person.
            {% if args.in_task %}If no fix within the task's files can work, give `wrong_assumption` in its place.
            {%- else %}Give a `hypothesis`, not a `wrong_assumption`: the person decides whether to plan again.{% endif %}

            - "The fix is obvious." Then so is its reproduction.
            - "Let me try something and see." That is a guess, and it spends one of three.
            - "It is probably flaky." Name what varies between runs.
            - "It is the environment." Show the command that proves it.
            - "Several things may be wrong." Take the first, in the order that they run.
            - "The error says where it is." It says where it surfaced.
            - "A retry or a catch makes it go away." That hides it.
            - "The last idea was nearly right." It failed. Say what that has taught you.
      - id: misplanned
        if: args.in_task and steps.diagnosis.data.wrong_assumption
        action: plan.fallback
        with:
          assumed: "{{ steps.diagnosis.data.wrong_assumption.assumed }}"
          found: "{{ steps.diagnosis.data.wrong_assumption.found }}"
      - id: reproduce
        if: steps.diagnosis.data.hypothesis
        action: fix.reproduce
        with: { hypothesis: "{{ steps.diagnosis.data.hypothesis }}" }
        on_failure: continue
      - id: fixer
        if: steps.reproduce.ok
        on_failure: ask
        agent:
          use: "{{ args.agent }}"
          prompt: |
            Fix this one cause of the failure of {{ args.subject }}, with the smallest change that removes it.

            Cause: {{ steps.diagnosis.data.hypothesis.cause }}
            Evidence: {{ steps.diagnosis.data.hypothesis.evidence }}
            The engine has seen this command fail: {{ steps.diagnosis.data.hypothesis.reproduction }}

            {{ steps.reproduce.output }}

            Mend nothing else, and silence no error. The engine takes back edits to tests and to what the checks run,
            and reverts your fix unless that command then passes. A fix of more than five files needs the person's
            consent. Do not commit.
      - id: confirm
        if: args.in_task and steps.reproduce.ok
        action: fix.confirm
        on_failure: continue
  # A confirmed fix has passed the task's check already. Otherwise this tells whether the fault is gone.
  - { id: green_at_last, if: args.in_task and not steps.confirm.ok, action: test.green }

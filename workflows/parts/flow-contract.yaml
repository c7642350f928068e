version: 1
name: flow-contract
description: Turns the task into a goal contract that a person agrees to.
listed: false
args:
  change: { type: string, default: "", description: How the goal has changed since the contract was agreed }
  metric: { type: string, default: "", description: A command that prints a number }
  target: { type: string, default: "", description: What that number must reach }
  direction: { type: string, default: "", description: "up or down" }
  guard: { type: string, default: "", description: A command that must keep passing }
steps:
  - id: clarify
    if: profile.is_vague and not (steps.terms.attempts or args.change or record.iteration)
    retry: 2
    # The contract can be drafted without them, and a person must still agree to it.
    on_failure: continue
    steps:
      - id: clarifier
        agent:
          tier: read-only
          schema:
            type: object
            required: [questions]
            properties:
              questions: { type: array, maxItems: 4, items: { $ref: question } }
          prompt: |
            Find out what this task leaves open. It is too vague to tell when it is done.

            <task>
            {{ task }}
            </task>

            Read the code that it is about first, so that your options name real things. Then ask only those of
            these four that neither the task nor the code settles:

            - Which quality matters most?
            - What observation would prove that it is done?
            - What must stay as it is?
            - Is it to be built now, or only looked into?

            Each question asks one thing, has two to four options that exclude each other, and recommends one of
            them with a reason. The person sees them one at a time. An empty list is right if nothing is open.
            {% if record.text.decisions %}
            Already answered, and not to be asked again:

            {{ record.text.decisions }}
            {% endif %}{% if steps.clarification.error %}
            A question of your last list was refused: {{ steps.clarification.error }}
            {% endif %}
      - id: clarifications
        for_each: steps.clarifier.data.questions
        steps:
          - { id: clarification, action: question.ask, with: { question: "{{ item }}", topic: Goal } }

  - id: draft
    retry: 3
    steps:
      - id: drafter
        agent:
          tier: read-only
          schema: contract
          prompt: |
            Write the goal contract for this task. Every later stage is judged against it, by a program.

            <task>
            {{ task }}
            </task>
            {% for note in record.notes if note.title is startingwith('Relevant history') %}
            ## {{ note.title }}

            {{ note.text }}
            {% endfor %}{% if record.text.decisions %}
            ## What the person has decided

            {{ record.text.decisions }}
            {% endif %}{% if record.contract %}
            ## The contract so far

            {{ record.text.contract }}

            Keep its ids, and all that has no reason to change.
            {% endif %}{% if args.change %}
            The goal has changed: {{ args.change }}
            {% endif %}
            ## How to write it

            Read the code and find out how its tests are run. Outside `strategy`, say what and why, never how.

            - The objective is one sentence about the outcome.
            - A success criterion is something that can be observed. Give it a `command` wherever one can decide it.
              The engine runs that command with /bin/sh in the project's root, and the criterion holds if it exits
              with 0. It must be able to fail, so `true`, and `|| true`, `; echo` or `| tail` at its end, are refused.
              At least one should fail as long as the goal is unmet. It may name a test file that does not exist yet.
            - For a number, add a `target`: the last number that the command prints must reach it. A test run
              needs none.
            - Leave out the command only where it takes a person's eye, as for wording or looks. They will be asked.
            - Constraints say what must stay true. Non-goals name the nearby work that is not part of this.
            - Set `low_risk` only for a small change that is easy to undo. It then needs just the objective and one
              to three criteria. Otherwise give the strategy too, with its reason.
            - For three or more steps, or named features, add stories (US1, with given, when, then), requirements
              (FR-001), edge cases, assumptions and entities. At most three questions may stay open.
            {% if args.metric or args.guard %}
            The engine adds criteria for these commands itself, so leave them out: {{ [args.metric, args.guard] | select | list }}
            {% endif %}{% if steps.terms.error %}
            Your last draft was refused. Mend all of this, and give the whole contract again:

            {{ steps.terms.error }}
            {% endif %}
      - id: terms
        action: contract.set
        with:
          contract: "{{ steps.drafter.data }}"
          metric: "{{ args.metric }}"
          target: "{{ args.target }}"
          direction: "{{ args.direction }}"
          guard: "{{ args.guard }}"

  - id: agree
    gate:
      confirm: Agree to the goal contract
      send_back: draft
      message: |
        {% if args.change %}The goal has changed: {{ args.change }}

        {% endif %}{{ record.text.contract }}

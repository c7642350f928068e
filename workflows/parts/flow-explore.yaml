version: 1
name: flow-explore
description: Asks one question at a time until the real problem is known, and records it in six parts.
listed: false
args:
  confirm: { type: boolean, default: true, description: Show the record }
  metric: { type: string, default: "", description: "For the contract, if the goal changes" }
  target: { type: string, default: "", description: "For the contract, if the goal changes" }
  direction: { type: string, default: "", description: "For the contract, if the goal changes" }
  guard: { type: string, default: "", description: "For the contract, if the goal changes" }
steps:
  - id: dialogue
    repeat: { until: steps.explorer.data.summary, max: 12 }
    steps:
      - id: exchange
        retry: 2
        steps:
          - id: explorer
            agent:
              tier: read-only
              schema:
                type: object
                oneOf:
                  - { required: [question], properties: { question: { type: object } } }
                  - { required: [summary], properties: { summary: { type: object } } }
                properties:
                  question: { anyOf: [{ $ref: question }, { type: "null" }] }
                  summary:
                    type: [object, "null"]
                    required: [first_question, real_problem, facts, assumptions, key_variable, next_question]
                    properties:
                      first_question: { type: string, minLength: 1, description: What was asked at the start }
                      real_problem: { type: string, minLength: 1 }
                      facts: { type: array, items: { type: string }, description: Each with its source }
                      assumptions: { type: array, items: { type: string }, description: Not yet tested }
                      key_variable: { type: string, minLength: 1, description: What is most likely to change the answer }
                      next_question: { type: string, minLength: 1, description: One that design can act on }
                      goal_change: { type: [string, "null"], description: "Null, unless the contract no longer fits" }
              prompt: |
                Explore this task with the person who set it, until you both mean the same by it.

                <task>
                {{ record.prompt.rewrite or task }}
                </task>

                {{ record.text.contract }}
                {% if profile.names_approach %}
                The task names an approach, so put that approach under pressure. Take the decision that the others
                rest on, and follow it to its end before you open another: what breaks it, what it costs, and
                what it rules out.
                {% else %}
                The task names no approach. List for yourself at most five unknowns, and rate how clear each is
                from 0 to 10. Ask only about those under 7, the least clear first.
                {% endif %}
                Facts are yours to look up in the code. Ask only for decisions. Reply with either one `question`
                or the `summary`, never both.

                A question asks one thing, with at most four options, one of them recommended with a reason. The
                person may also answer in their own words. Three limits hold:

                1. After an answer, say in `changed` what it changed before you ask again.
                2. Say in `stakes` how the answer could change the conclusion. If it could not, do not ask.
                3. Give the summary as soon as you know enough, or when the person says so. That may be at once.

                Where the person overruled you, put their reason among the facts. If the answers mean that the
                contract's objective or criteria are wrong, say how in `goal_change`.
                {% if record.text.decisions %}
                ## The answers so far

                {{ record.text.decisions }}
                {% endif %}{% if steps.inquiry.error %}
                Your last question was refused, and nobody saw it: {{ steps.inquiry.error }}
                {% endif %}{% if round >= 10 %}
                There is no room for more questions. Give the summary now, with what is open under its assumptions.
                {% endif %}
          - id: inquiry
            if: steps.explorer.data.question
            action: question.ask
            with: { question: "{{ steps.explorer.data.question }}", topic: Exploration, dialogue: true }

  - id: exploration
    action: record.note
    with:
      title: Exploration
      text: &record |
        {% set it = steps.explorer.data.summary -%}
        - **First question:** {{ it.first_question }}
        - **Real problem:** {{ it.real_problem }}
        - **Confirmed facts:**{% for fact in it.facts %}
          - {{ fact }}{% else %} none{% endfor %}
        - **Untested assumptions:**{% for assumption in it.assumptions %}
          - {{ assumption }}{% else %} none{% endfor %}
        - **Most likely to change the answer:** {{ it.key_variable }}
        - **The question now:** {{ it.next_question }}
  - id: exploration_report
    if: args.confirm
    gate: { confirm: Confirm the exploration, message: *record, send_back: dialogue }

  - id: new_goal
    title: Update the contract
    if: >-
      (steps.explorer.data.summary.goal_change or '') | lower | trim(' .。')
      not in ['', '-', 'none', 'null', 'n/a', 'no', 'no change', 'unchanged', '无', '没有', '不变']
    call: flow-contract
    with:
      change: "{{ steps.explorer.data.summary.goal_change }}"
      metric: "{{ args.metric }}"
      target: "{{ args.target }}"
      direction: "{{ args.direction }}"
      guard: "{{ args.guard }}"

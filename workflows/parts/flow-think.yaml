version: 1
name: flow-think
description: Thinks the task through before it is planned, with diagrams, open questions and a discussion.
listed: false
args:
  hard: { type: boolean, description: Think at greater length }
  mermaid: { type: boolean, description: Draw one or two diagrams }
  clarify: { type: boolean, description: "Rate what the goal covers, and ask about the gaps" }
  skill_match: { type: boolean, description: Assign the capabilities that apply to phases }
  discuss: { type: boolean, description: Have three roles discuss it }
  reason: { type: boolean, description: "Have blind judges pick among three proposals, in place of the discussion" }
  agents: { type: list, default: [], description: The agents that take the roles in turn }
  parallel: { type: integer, default: 2, description: How many agents work at once }
  confirm: { type: boolean, default: true, description: Show the conclusions }
instructions: |
  ## Background

  <task>
  {{ record.prompt.rewrite if record.prompt and record.prompt.rewrite else task }}
  </task>

  {{ record.text.contract }}
  {% for note in record.notes if note.title == 'Exploration' %}
  ### Exploration

  {{ note.text }}
  {% endfor %}{% if record.text.decisions %}
  ### Decided, and not to be asked again

  {{ record.text.decisions }}
  {% endif %}{% if record.fallback %}
  ### Why this is thought through again

  The plan has failed on wrong assumptions, so doubt the approach itself. What is done stays done.
  {% for it in record.fallbacks %}
  - {{ it.task }} assumed: {{ it.assumed }} Found: {{ it.found }}{% endfor %}
  {% endif %}
steps:
  - id: analysis
    retry: 2
    steps:
      - id: analyst
        agent:
          tier: read-only
          effort: "{{ 'high' if args.hard else '' }}"
          schema:
            type: object
            required: [decision, analysis, risks, roles]
            properties:
              decision: { type: string, minLength: 1, description: "The approach, in a sentence or two" }
              analysis: { type: string, minLength: 1, description: Markdown }
              risks: { type: array, maxItems: 3, items: { type: string } }
              roles:
                type: array
                minItems: 3
                maxItems: 3
                items:
                  type: object
                  required: [name, focus]
                  properties: { name: { type: string, minLength: 1 }, focus: { type: string } }
              diagrams:
                type: [array, "null"]
                maxItems: 2
                items:
                  type: object
                  required: [mermaid, text]
                  properties: { mermaid: { type: string, minLength: 1 }, text: { type: string, minLength: 1 } }
              coverage:
                type: [object, "null"]
                required: [scope, data, interaction, qualities, security, integrations, edge_cases, trade_offs]
                additionalProperties: { enum: [clear, partial, missing] }
              questions: { type: [array, "null"], maxItems: 5, items: { $ref: question } }
              capabilities:
                type: [array, "null"]
                items:
                  type: object
                  required: [id, phase]
                  properties: { id: { type: string }, phase: { type: string } }
          prompt: |
            Think this task through before anyone plans it. Read the code that it touches, and cite files for
            what you claim about it.
            {% if args.hard %}Take your time: work out at least two rival approaches, and try to break the one that you prefer.
            {% endif %}
            In `analysis`, in at most {{ 1500 if args.hard else 600 }} words: the parts of the work, what depends on what and
            what can run side by side, what could go wrong, what it needs that is not there, and the approach with
            the one that you rejected. Put the approach in `decision` and the worst three risks in `risks`.

            In `roles`, name three specialists whose interests in this task pull in different directions.
            {% if args.mermaid %}
            In `diagrams`, draw the one or two that explain most, such as the flow of data or the order of the
            work. Give each as Mermaid source with no fence, and as a plain-text drawing for a terminal.
            {% endif %}{% if args.clarify %}
            In `coverage`, rate how well the goal settles each of the eight areas. In `questions`, ask about the
            gaps: at most five, ordered by impact times uncertainty, and none that the code can answer. Each asks
            one thing, with two to four options and a recommended one. None is better than an idle one.
            {% endif %}{% if args.skill_match and record.capabilities | selectattr('applies') | selectattr('state', 'eq', 'present') | list %}
            In `capabilities`, assign each of these that would help to the phase of the work that needs it:
            {% for it in record.capabilities if it.applies and it.state == 'present' %}
            - {{ it.id }} {{ it.name }}: {{ it.note }}{% endfor %}
            {% endif %}{% if steps.gap.error %}
            A question of your last reply was refused: {{ steps.gap.error }}
            {% endif %}
      - id: gaps
        if: args.clarify
        for_each: steps.analyst.data.questions or []
        steps:
          - { id: gap, action: question.ask, with: { question: "{{ item }}", topic: Clarification } }

  - id: thinking
    action: record.note
    with:
      title: Thinking
      text: |
        {% set it = steps.analyst.data -%}
        **Decision:** {{ it.decision }}

        {{ it.analysis }}

        **Top risks:**{% for risk in it.risks %}
        - {{ risk }}{% else %} none{% endfor %}
        {% if args.mermaid %}{% for diagram in it.diagrams or [] %}
        ```mermaid
        {{ diagram.mermaid }}
        ```

        ```text
        {{ diagram.text }}
        ```
        {% else %}
        The agent drew no diagram.
        {% endfor %}{% endif %}{% if args.clarify %}
        **Coverage:** {% for area, rating in (it.coverage or {}) | items %}{{ area | replace('_', ' ') }}: {{ rating }}{{ '.' if loop.last else '; ' }}{% else %}the agent rated none.{% endfor %}
        {% endif %}{% if args.skill_match %}
        {% set apply = record.capabilities | selectattr('applies') | selectattr('state', 'eq', 'present') | map(attribute='id') | list -%}
        {% set used = (it.capabilities or []) | selectattr('id', 'in', apply) | list -%}
        {% set ids = used | map(attribute='id') | unique | list -%}
        {% if apply -%}
        **Skill match:** {{ ids | length }} of {{ apply | length }} installed skills and tools that apply are assigned ({{ 100 * (ids | length) // (apply | length) }}%).
        {% for one in used %}
        - {{ one.id }}: {{ one.phase }}{% endfor %}
        - Unused: {{ apply | reject('in', ids) | join(', ') or 'none' }}
        {% else -%}
        **Skill match:** no installed skill or tool applies.
        {% endif %}{% endif %}

  - id: discussion
    title: Discussion
    if: args.discuss or args.reason
    steps:
      - id: positions
        for_each: steps.analyst.data.roles
        parallel: args.parallel
        steps:
          - id: position
            agent:
              tier: read-only
              use: &seat "{{ args.agents[index % (args.agents | length)] if args.agents else '' }}"
              prompt: |
                Give your own position on the task below, as its {{ item.name }}. You care about: {{ item.focus }}

                Two others do the same, and none of you sees the others. Check the code, then say in at most 300
                words, without naming your role:

                1. How you frame the problem.
                2. The path that you would take, and why.
                3. The risk that the others will miss.
                4. The evidence that would change your mind.
      - id: challenges
        if: not args.reason
        for_each: steps.analyst.data.roles
        parallel: args.parallel
        steps:
          - id: challenge
            agent:
              tier: read-only
              use: *seat
              prompt: |
                Challenge the other two positions, as the {{ item.name }}. You care about: {{ item.focus }}
                {% for lane in steps.position.lanes %}
                ### {{ lane.item.name }}{{ ' (yours)' if loop.index0 == index else '' }}

                {{ lane.output }}
                {% endfor %}
                Test their claims against the code. Give way where they are right, and do not agree to be polite.
                In at most 300 words, list the facts that all three share, the real disagreements, and the
                assumption behind each side of each.
      - id: judges
        if: args.reason
        for_each: [1, 2, 3]
        parallel: args.parallel
        steps:
          - id: blind_judge
            agent:
              tier: read-only
              use: *seat
              schema:
                type: object
                required: [best, reason]
                properties: { best: { enum: [A, B, C] }, reason: { type: string, minLength: 1 } }
              prompt: |
                Judge three proposals for the task below. You are not told who wrote them. Check their claims against
                the code, and pick the one that meets the goal with the least risk. Length and confidence count for
                nothing.
                {# Each judge reads them in another order. #}{% for offset in range(3) %}{% set at = (index + offset) % 3 %}
                ### Proposal {{ 'ABC'[at] }}

                {{ steps.position.lanes[at].output }}
                {% endfor %}
      - id: synthesis
        agent:
          tier: read-only
          prompt: |
            Sum up this discussion for the planner, who reads only your reply.

            The first analysis decided: {{ steps.analyst.data.decision }}
            {% for lane in steps.position.lanes %}
            ### {{ 'ABC'[loop.index0] }}: {{ lane.item.name }}

            {{ lane.output }}
            {% if not args.reason %}
            In the second round:

            {{ steps.challenge.lanes[loop.index0].output }}
            {% endif %}{% endfor %}{% if args.reason %}
            ### The judges
            {% for vote in steps.blind_judge.data %}
            - {{ vote.best }}: {{ vote.reason }}{% endfor %}

            Follow their majority, unless it rests on a claim that the code refutes.
            {% endif %}
            In at most 400 words of Markdown with no headings, give the path to take, the shared facts, and each
            disagreement that remains, with both sides and what would settle it. Do not smooth one over.
      - id: conclusions
        action: record.note
        with:
          title: Discussion
          text: |
            **Roles:** {{ steps.analyst.data.roles | map(attribute='name') | join(', ') }}
            {% if args.reason %}
            **Blind votes:** {{ steps.blind_judge.data | map(attribute='best') | join(', ') }}
            {% endif %}
            {{ steps.synthesis.output }}

  - id: thinking_report
    if: args.confirm
    gate:
      confirm: Confirm the thinking
      send_back: analysis
      message: |
        {% for note in record.notes if note.title in ['Thinking', 'Discussion'] %}## {{ note.title }}

        {{ note.text }}

        {% endfor %}Send it back to change the approach{{ ' or the roles' if steps.discussion.ok else '' }}.

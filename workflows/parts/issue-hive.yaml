version: 1
name: issue-hive
description: Has several agents propose a way independently, and as many others vote on the proposals.
listed: false
args:
  agents: { type: list, default: [], description: The agents that take the seats in turn }
  seats: { type: integer, default: 3, description: How many agents propose and vote }
steps:
  - id: proposals
    for_each: range(1, args.seats + 1)
    parallel: true
    steps:
      - id: proposer
        agent:
          tier: read-only
          use: &seated "{{ args.agents[index % (args.agents | length)] if args.agents else '' }}"
          schema:
            type: object
            required: [proposal]
            properties: { proposal: { type: string, minLength: 1, maxLength: 8000 } }
          prompt: |
            Propose a way to resolve this issue, as member {{ item }} of {{ args.seats }} who do not see each other's work. You may
            depart from the ticket's approach. Put {{ ['the smallest change', 'what is easiest to maintain', 'the least risk'][index % 3] }} first.
            Name the files, what changes in each, how it is tested, and what it costs. Do not say who you are.

  - id: ballot
    repeat: { until: steps.tally.value, max: 2 }
    steps:
      - id: votes
        for_each: range(1, args.seats + 1)
        parallel: true
        steps:
          - id: voter
            on_failure: continue
            agent:
              tier: read-only
              use: *seated
              schema:
                type: object
                required: [choice, reason]
                properties:
                  choice: { type: integer, minimum: 1, description: The proposal's number }
                  reason: { type: string, maxLength: 1000 }
              prompt: |
                Vote, as voter {{ item }}, for the proposal that resolves the issue best. Check each against the code.
                {% for it in steps.proposer.data %}
                Proposal {{ loop.index }}:

                {{ it.proposal | fenced }}
                {% endfor %}

      # A vote for no proposal counts for nothing, and a tie goes to the lower number.
      - id: tally
        action: value.set
        with:
          value: "{{ steps.voter.lanes | selectattr('ok') | map(attribute='data.choice') | select('le', args.seats) | list }}"
  - id: chosen
    action: record.note
    with:
      title: Chosen proposal
      text: |
        {% set best = namespace(number=0, votes=0) %}{% for number in range(1, args.seats + 1) -%}
        {% set votes = steps.tally.value | select('eq', number) | list | length -%}
        {% if votes > best.votes %}{% set best.number = number %}{% set best.votes = votes %}{% endif %}{% endfor -%}
        Proposal {{ best.number }} won with {{ best.votes }} of {{ steps.tally.value | length }} votes. It takes the place of the ticket's approach.

        {{ steps.proposer.data[best.number - 1].proposal }}

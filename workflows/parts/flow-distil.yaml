version: 1
name: flow-distil
description: Offers to keep what the run has taught as a learning of the project.
listed: false
steps:
  - id: offer
    gate:
      question: Distil what this run has taught?
      options: ["Yes", "No"]
      message: It takes one turn of an agent. You see the text before anything is stored.
  - id: distilling
    if: steps.offer.output | lower in ['yes', 'y']
    steps:
      - id: distiller
        agent:
          tier: read-only
          schema:
            type: object
            required: [learnings]
            properties:
              learnings:
                type: array
                maxItems: 3
                items:
                  type: object
                  required: [key, value]
                  properties:
                    key: { type: string, pattern: "^[a-z0-9]+(-[a-z0-9]+)*$", maxLength: 60 }
                    value: { type: string, minLength: 1, maxLength: 1500 }
                    tags: { type: [array, "null"], maxItems: 8, items: { type: string, pattern: "^[a-z0-9-]+$" } }
                    project: { type: [string, "null"], description: "In a run of several, the one that it is about" }
          prompt: |
            Distil this finished run into at most three learnings that would save time on a later task here.

            {{ record.text.contract }}

            {{ record.text.result }}

            {{ record.text.decisions }}

            {{ record.text.iteration }}
            {% for it in record.fallbacks %}
            - The plan assumed: {{ it.assumed }} It found: {{ it.found }}{% endfor %}{% for it in record.hypotheses %}
            - Hypothesis ({{ it.status }}): {{ it.cause }}{% endfor %}
            {% for note in record.notes if note.title is startingwith('Relevant history') %}
            ## Known already

            {{ note.text }}
            {% endfor %}
            Keep a costly mistake, a setting that mattered, steps that can be used again, or a preference of the
            person's. Each gives the situation, what to do, and the files. Leave out one-offs, theory, secrets, what is
            known already and what the code plainly says. An empty list is a good answer.
      - id: keep
        if: steps.distiller.data.learnings
        gate:
          question: Store these learnings?
          options: ["Yes", "No"]
          message: |
            {% for it in steps.distiller.data.learnings %}**{{ it.key }}**: {{ it.value }}

            {% endfor %}
      - id: stores
        if: steps.keep.output | lower in ['yes', 'y']
        for_each: projects
        steps:
          - id: learnings
            for_each: steps.distiller.data.learnings
            steps:
              - id: store
                if: not item.project or item.project == project
                action: memory.store
                with: { key: "{{ item.key }}", value: "{{ item.value }}", tags: "{{ item.tags or [] }}", everyone: true }

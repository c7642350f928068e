version: 1
name: flow-survey
description: Answers a read-only task by cutting it into shards, each of which an agent covers whole.
listed: false
args:
  agents: { type: list, default: [], description: The agents that take the shards in turn }
  parallel: { type: integer, default: 2, description: How many agents work at once }
steps:
  - id: split
    title: Cut into shards
    retry: 3
    steps:
      - id: splitter
        agent:
          tier: read-only
          schema: shards
          prompt: |
            Cut this read-only task into shards, for agents that each read one. Do not answer it yourself.

            <task>
            {{ task }}
            </task>

            List the files first. State the scope, which is every file or folder that the answer depends on, and divide
            it along the code's own seams into shards of similar size that one agent can read whole. Use as few as that
            allows. The engine refuses a file that is in two shards, and one of the scope that is in none.
            {% if steps.shards.error %}
            Your last cut was refused: {{ steps.shards.error }}
            {% endif %}
      - { id: shards, action: shards.set, with: { shards: "{{ steps.splitter.data }}" } }

  # A shard that fails twice is left for the second pass, in which the run's own agent takes them one at a time.
  - id: reading
    title: Read the shards
    on_failure: ask
    repeat: { until: "not record.shards | rejectattr('is_ticked') | list", max: 2 }
    steps:
      - id: readers
        for_each: steps.shards.shards if round == 1 else record.shards | rejectattr('is_ticked') | list
        parallel: args.parallel if round == 1 else 1
        steps:
          - id: coverage
            retry: 1
            on_failure: continue
            steps:
              - id: reader
                agent:
                  tier: read-only
                  schema: shard-report
                  use: "{{ args.agents[index % (args.agents | length)] if args.agents and round == 1 else '' }}"
                  prompt: |
                    Read shard {{ item.id }} ({{ item.title }}) for this task. Other agents have the rest.

                    <task>
                    {{ task }}
                    </task>

                    {% if item.paths -%}
                    Your shard: {{ item.paths | join(', ') }}

                    Read every file of it whole, with no sampling, and list those that you covered.
                    {%- else -%}
                    Your shard is that topic, and has no files of its own.
                    {%- endif %}
                    Anchor each conclusion to PATH:LINE, PATH:FIRST-LAST or a URL. A path alone is refused: for something
                    that a file lacks, give the lines that you read. Mark as a guess whatever you did not see for
                    yourself. What you notice outside the shard is a lead: report it, and do not follow it. The engine
                    checks that no file is left out and that each anchor exists.
                    {% if steps.tick.error %}
                    Your last report was sent back: {{ steps.tick.error }}
                    {% endif %}{% for note in record.notes if note.title == 'A failed reading of ' ~ item.id %}
                    An earlier reader of this shard failed: {{ note.text }}
                    {% endfor %}
              - { id: tick, action: shards.tick, with: { shard: "{{ item }}", report: "{{ steps.reader.data }}" } }
          - id: setback
            if: not steps.coverage.ok
            action: record.note
            with: { title: "A failed reading of {{ item.id }}", text: "{{ steps.coverage.error }}" }

  - id: answerer
    title: Synthesis
    agent:
      tier: read-only
      prompt: |
        Answer this task from the reports below. Your reply is what the person reads.

        <task>
        {{ task }}
        </task>
        {% for shard in record.shards %}
        ## {{ shard.title }} ({{ shard.paths | join(', ') }})
        {% if not shard.is_ticked %}
        Nobody covered this shard. Say so at the top of your answer.
        {% endif %}{% for it in shard.conclusions %}
        - {{ 'A guess: ' if it.is_guess else '' }}{{ it.text }} ({{ it.anchor }}){% endfor %}{% for lead in shard.leads %}
        - A lead: {{ lead }}{% endfor %}
        {% endfor %}
        Lead with the answer. Merge what is said twice, keep each anchor, and keep guesses marked. Where reports
        disagree, or a lead matters and no report takes it up, look at the code yourself.
  - { id: answer, action: record.note, with: { title: Answer, text: "{{ steps.answerer.output }}" } }

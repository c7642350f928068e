version: 1
name: flow-plan
description: Writes or amends the plan, until the engine finds it valid and scores it 8 or more.
listed: false
args:
  request: { type: string, default: "", description: What an amendment must do }
  tdd: { type: boolean, description: Each code task starts with a test that fails }
  minimal: { type: boolean, description: "As few tasks as will do, and any score" }
  precise: { type: boolean, description: "Each task gives signatures, and how to undo it" }
  consent: { type: boolean, description: A person must agree to it }
  approved_later: { type: boolean, description: A later gate shows a plan that is exempt from a law }
steps:
  - id: drafts
    repeat: { until: args.minimal or steps.validate.score >= 8 or round >= 3, max: 3 }
    steps:
      - id: valid_draft
        retry: 3
        steps:
          - id: planner
            agent:
              tier: read-only
              schema: plan
              prompt: |
                {{ 'Amend the plan' if record.plan else 'Write the plan' }} for this task. Each of its tasks goes to a fresh agent that sees the
                goal and that task alone.

                <task>
                {{ record.prompt.rewrite if record.prompt and record.prompt.rewrite else task }}
                </task>

                {{ record.text.contract }}
                {% for note in record.notes if note.title in ['Exploration', 'Thinking', 'Discussion'] or note.title is startingwith('Relevant history') %}
                ## {{ note.title }}

                {{ note.text }}
                {% endfor %}{% if record.text.decisions %}
                ## Decisions that the plan must respect

                {{ record.text.decisions }}
                {% endif %}{% if record.plan %}
                ## The plan as it stands

                {{ record.text.plan }}

                Give every task that is not done again, changed or not; one that you leave out is dropped. Leave out
                those that are done. They stay and never run again, so further work on their files needs a new task
                with a new id. Rewrite only what is affected; if that is over half of what is left, plan the rest
                anew. `summary` and `risks` are about the whole plan: leave them out to keep them.
                {% endif %}{% if record.fallback %}
                ## An assumption was wrong

                Task {{ record.fallback.task }} assumed: {{ record.fallback.assumed }}
                Its agent found: {{ record.fallback.found }}

                Check that for yourself, and work out which other tasks rest on it. That task's edits were set aside.
                {% endif %}{% if args.request %}
                ## What must change

                {{ args.request }}
                {% endif %}
                ## How to plan

                Read the code as it is now, and run nothing that changes it. Plan only what is not there yet.
                {% if args.minimal %}Keep it to one task if one will do.
                {% endif %}
                - Name exact paths from the project's root: `files` for what a task makes or changes, `tests` for its
                  tests. A file that holds both, as in Rust, goes in both. A task may change existing tests, or a file
                  that a check runs, only if it lists them, so find the tests that its change will break.
                - A listed test must keep as many tests and assertions, and a failing test that is to be made to pass
                  may not change at all. If a task has to delete, move or loosen one, name it in `loosens`; a person
                  reads that.
                - `place` is a line range or a signature, and `change` says what the code will do, with the names and
                  types that other tasks rely on. No placeholder, no "handle" or "improve", no "like task 2".
                - `check` is one /bin/sh command, run in the project's root, that fails unless this task is done, and
                  needs no later task. Only its exit status counts, so put no `| tail` or `; echo` after it. It must still
                  pass when all are done. `expect` tells the reader what it prints. A task that only reads has the
                  `kind` research, and a check that passes already, such as the project's tests.
                {%- if record.contract and record.contract.criteria %}
                - The goal's commands must pass at the end, and only tasks can add tests. If one names a file or a test
                  that does not exist yet, a task must make it under that very name.
                {%- endif %}
                - Tasks with no dependency between them run at once in separate worktrees, so they must share no
                  file. List every real dependency in `depends_on`, and no other.
                - `covers` holds the ids of the goal that a task serves. Each requirement needs a task, and each task
                  a requirement or story, where the goal has them.
                - `impact` says what else the change can affect. Group the tasks by `phase`, and give the plan its
                  `summary` and `risks`.
                {%- if args.tdd %}
                - A code task's `check` must run its `tests`: the engine has to see it fail before the code may be
                  written. So tests and code are one task, never two. If no test can fail first, as in a pure
                  refactoring, say why in `exempt`; a person reads that.
                {%- endif %}{% if args.precise %}
                - Give the full signature of each new or changed function in `place`, and how to undo the task in `rollback`.
                {%- endif %}
                - If there is a constitution.md in {{ record.copy_to ~ ', ' if record.copy_to else '' }}.plan or the project's root, keep to it. List each
                  rule that you must break under `violations`, with the reason.

                The engine refuses a plan with a cycle, a shared file or a gap in coverage. It scores the rest on
                precision, completeness, verifiability, dependencies and impact, and wants 8 out of 10.
                {% if steps.validate.error %}
                Your last draft was refused. Mend all of this:

                {{ steps.validate.error }}
                {% elif round > 1 %}
                Your last draft scored {{ steps.validate.score }}. Mend what cost it points:
                {% for weakness in steps.validate.weaknesses %}
                - {{ weakness }}{% endfor %}
                {% endif %}
          - { id: validate, action: plan.set, with: { plan: "{{ steps.planner.data }}", test_first: "{{ args.tdd }}" } }

  - id: consent
    if: args.consent or (record.waivers and not args.approved_later)
    gate:
      confirm: Approve the amended plan
      send_back: drafts
      message: |
        {% if args.request %}{{ args.request }}

        {% endif %}{{ record.text.plan }}

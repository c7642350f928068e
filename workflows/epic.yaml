version: 1
name: epic
description: Carries the stories of a GitHub epic, in order, to one pull request or to a merged one each.
task: required
isolation: none

args:
  strategy: { type: string, default: single-branch, options: [single-branch, auto-merge], description: "One branch and pull request for all stories, or a merged pull request for each" }
  onto: { type: string, default: "", description: "The remote's branch to build on, if not its default one" }
  method: { type: string, default: squash, options: [squash, merge, rebase], description: How auto-merge merges }
  admin: { type: boolean, description: Merge past branch protection }
  swarm: { type: boolean, description: A coordinator splits each story over agents that run side by side }
  hive: { type: boolean, description: Several agents propose a way for each story and vote }
  agents: { type: list, default: [], description: "The agents that take the seats of a swarm or hive in turn, such as claude,codex" }
  seats: { type: integer, default: 3, description: "How many agents propose and vote, or work at once" }
  rounds: { type: integer, default: 3, description: How often failed CI and review comments go back to the agent }
  ticket: { type: boolean, default: true, description: Add a plan and acceptance criteria to each story }

# GitHub and git say what is done, so a new run skips that, and takes up the story that an earlier one left.
steps:
  - { id: read, title: Read the epic, action: epic.read, with: { issue: "{{ task | split | first }}" } }
  - { id: repo, if: not args.onto, action: github.repo, with: { fields: [default_branch] } }
  - id: set
    action: value.set
    with:
      value:
        base: "{{ args.onto or steps.repo.default_branch }}"
        open: "{{ steps.read.stories | rejectattr('is_closed') | rejectattr('is_ticked') | map(attribute='number') | list }}"
        landed: "{{ steps.read.stories | selectattr('is_landed') | map(attribute='number') | list }}"
        args:
          epic: "{{ steps.read.number }}"
          swarm: "{{ args.swarm }}"
          hive: "{{ args.hive }}"
          agents: "{{ args.agents }}"
          seats: "{{ args.seats }}"
          rounds: "{{ args.rounds }}"
          ticket: "{{ args.ticket }}"

  - id: merged
    title: Merge each story
    if: args.strategy == 'auto-merge'
    for_each: steps.set.value.open
    steps:
      - id: fetch
        action: branch.fetch
        with:
          branch: "flowsmith/epic-{{ steps.read.number }}-{{ steps.set.value.base | replace('/', '-') }}"
          base: "{{ steps.set.value.base }}"
          track: true
      - id: story
        title: Story
        action: run.start
        with:
          workflow: builtin:issue
          task: "#{{ item }}"
          args: "{{ steps.set.value.args }}"
          base: "{{ steps.fetch.branch }}"
          again: follow
      - { id: look, action: github.feedback, with: { pr: "{{ steps.story.pull_request }}" } }
      - id: objection
        if: >-
          not steps.look.merged and (steps.look.ci in ['failed', 'pending'] or steps.look.changes_requested
          or (steps.look.merge_state in ['blocked', 'behind'] and not args.admin))
        action: run.fail
        with:
          resume_at: story
          message: >-
            {{ steps.story.pull_request }} is not merged, since
            {% if steps.look.changes_requested %}{{ steps.look.changes_requested | join(', ') }} asked for changes.
            {%- elif steps.look.ci in ['failed', 'pending'] %}its CI has not passed.
            {%- else %}branch protection holds it, which only --admin goes past.{% endif %}
            Once that is settled, resume this run.
      - id: merge
        title: Merge
        action: github.merge
        with:
          pr: "{{ steps.story.pull_request }}"
          commit: "{{ steps.look.commit }}"
          method: "{{ args.method }}"
          admin: "{{ args.admin }}"
      - id: report
        action: github.comment
        with:
          issue: "{{ steps.read.number }}"
          marker: "story-{{ item }}"
          body: "Story #{{ item }} is merged: {{ steps.story.pull_request }}"
      # GitHub closes it only after a merge into the default branch.
      - { id: close, action: github.close, with: { issue: "{{ item }}" } }
      - { id: tick, action: epic.tick, with: { issue: "{{ steps.read.number }}", stories: ["{{ item }}"] } }
      - { id: clean, action: run.clean, with: { run: "{{ steps.story.run }}" }, on_failure: continue }

  - { id: existing, if: args.strategy == 'single-branch', action: github.find, with: { head: "{{ steps.read.branch }}", state: open } }
  - id: collected
    title: Collect the stories
    if: args.strategy == 'single-branch' and steps.set.value.open
    steps:
      # Others may have pushed to it. If ours is ahead, that is no failure.
      - id: catch_up
        if: steps.existing.count
        action: branch.fetch
        with: &pushed { branch: "{{ steps.read.branch }}", base: "{{ steps.read.branch }}", track: true }
        on_failure: continue
      - { id: branch, action: branch.fetch, with: { branch: "{{ steps.read.branch }}", base: "{{ steps.set.value.base }}" } }
      - id: stories
        for_each: steps.set.value.open | reject('in', steps.set.value.landed)
        steps:
          - id: part
            title: Story
            action: run.start
            with:
              workflow: builtin:issue
              task: "#{{ item }} of epic #{{ steps.read.number }}"
              args: "{{ steps.set.value.args }}"
              base: "{{ steps.read.branch }}"
              landing: merge
      - { id: earlier, action: github.find, with: { head: "{{ steps.read.branch }}", state: merged } }
      - id: deliver
        title: Open the pull request
        if: not steps.earlier.count or steps.set.value.open | reject('in', steps.set.value.landed) | list
        steps:
          - { id: push, action: branch.push, with: { branch: "{{ steps.read.branch }}", base: "{{ steps.set.value.base }}" } }
          - id: propose
            action: github.propose
            with:
              head: "{{ steps.read.branch }}"
              base: "{{ steps.set.value.base }}"
              title: "{{ steps.read.title | without_closings }}"
              body: |
                The stories of #{{ steps.read.number }}, one commit each. The project's checks, where it has any, passed on each commit.
                {% for it in steps.read.stories if it.number in steps.set.value.open or (it.is_landed and not it.is_closed) %}
                - Closes #{{ it.number }}{% endfor %}
          - { id: text, if: not steps.propose.created, action: github.issue, with: { issue: "{{ steps.propose.pr_number }}", fields: [body] } }
          - id: added
            if: not steps.propose.created
            action: value.set
            with:
              value: |
                {% for number in steps.set.value.open if ('- Closes #' ~ number) not in (steps.text.body or '') | lines | list -%}
                - Closes #{{ number }}
                {% endfor %}
          - id: amend
            if: not steps.propose.created and steps.added.value | trim
            action: github.edit
            with: { pr: "{{ steps.propose.pr_url }}", body: "{{ (steps.text.body or '') | trim }}\n{{ steps.added.value }}" }
          - { id: tell, action: github.comment, with: { issue: "{{ steps.read.number }}", marker: pull-request, body: "The stories are in {{ steps.propose.pr_url }}" } }

  - id: boxes
    if: steps.read.stories
    action: epic.tick
    with: { issue: "{{ steps.read.number }}", stories: "{{ steps.read.stories | map(attribute='number') | list }}" }

  - id: follow
    title: CI and reviews
    if: steps.propose.pr_url or steps.existing.count
    steps:
      - id: answers
        repeat: { until: not (steps.feedback.ci == 'failed' or steps.feedback.comments) or round > args.rounds, max: 21 }
        steps:
          - id: feedback
            action: github.feedback
            with:
              pr: "{{ steps.propose.pr_url or steps.existing.pr_url }}"
              commit: "{{ (steps.mend.commit if round > 1 else '' if steps.feedback.attempts > 1 else steps.push.commit) or '' }}"
          - id: answer
            if: (steps.feedback.ci == 'failed' or steps.feedback.comments) and round <= args.rounds
            steps:
              - { id: newest, action: branch.fetch, with: *pushed, on_failure: continue }
              - id: mend
                action: run.start
                with:
                  workflow: builtin:epic-answer
                  task: "#{{ steps.feedback.pr_number }} at {{ steps.feedback.commit[:7] }}, answer {{ steps.feedback.attempts }}"
                  base: "{{ steps.read.branch }}"
                  args:
                    pr: "{{ steps.feedback.pr_url }}"
                    report: "{{ steps.feedback.output }}"
                    answers: "{{ steps.feedback.comments | map(attribute='id') | join(',') }}"
                    marker: "answer-{{ steps.feedback.commit }}-{{ steps.feedback.seen | length }}"
                    onto: "{{ steps.set.value.base }}"
              - { id: tidy, action: run.clean, with: { run: "{{ steps.mend.run }}" }, on_failure: continue }
      - id: unsettled
        if: steps.feedback.needs_work or steps.feedback.ci == 'pending'
        action: run.fail
        with:
          resume_at: follow
          message: >-
            {{ steps.feedback.pr_url }}
            {% if steps.feedback.conflicts %}conflicts with {{ steps.set.value.base }}. Merge that into {{ steps.read.branch }}, and push
            {%- else %}{{ 'still needs work' if steps.feedback.needs_work else 'still waits for its CI' }}{% endif %}.
            `flowsmith epic {{ steps.read.number }}` takes it up again.
  - id: result
    action: record.note
    with:
      title: Pull requests
      text: |
        {% for url in steps.story.pull_request if url %}- Merged: {{ url }}
        {% else %}{{ steps.feedback.pr_url or 'No story was left to do.' }}{% endfor %}

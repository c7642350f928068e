version: 1
name: issue-swarm
description: Has a coordinator split an issue into tasks, which agents do side by side in worktrees of their own.
listed: false
args:
  agents: { type: list, default: [], description: The agents that take the tasks in turn }
  seats: { type: integer, default: 3, description: How many agents work at once }
steps:
  - id: split
    retry: 3
    steps:
      - id: coordinator
        agent:
          tier: read-only
          schema: plan
          prompt: |
            Split this issue into tasks for up to {{ args.seats }} agents that work at once. Each sees the issue and its own task.

            Name exact paths under `files` and `tests`. Tasks that do not depend on each other share no file, so settle
            here the names and types that they rely on, in `change`. A task includes its tests, and `check` is the
            command with which its agent can try it. Make no more tasks than the work has independent parts.
            {% if steps.plan.error %}
            Your last draft was refused. Mend all of this:

            {{ steps.plan.error }}
            {% endif %}
      - { id: plan, action: plan.set, with: { plan: "{{ steps.coordinator.data }}" } }
  # The issue's text shapes the plan, so the engine runs no task's `check`. The project's checks judge the joined work.
  - id: tasks
    for_each: tasks
    parallel: args.seats
    steps:
      - id: worker
        agent:
          use: "{{ args.agents[index % (args.agents | length)] if args.agents else '' }}"
          prompt: |
            Do task {{ item.id }} of the coordinator's plan, with its tests. Other agents are at work on the rest, so keep
            to the files that it lists.

            {{ record.text.task | fenced }}

version: 1
name: flow-open
description: Starts the run's record, and finds a misnamed agent before a token is spent.
listed: false
args:
  plan_dir: { type: string, default: "", description: A folder of the checkout that gets copies of the run's files }
  agents: { type: list, default: [], description: The agents that later stages will use }
steps:
  - { id: record, action: record.open, with: { copy_to: "{{ args.plan_dir }}" } }
  - id: agents
    for_each: args.agents
    steps:
      - { id: agent_exists, action: capabilities.check, with: { agent: "{{ item }}" } }

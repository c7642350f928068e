version: 1
name: multi-agent
description: Spreads a task over agents. Read-only work is cut into shards; work that writes gets a plan and parallel worktrees.
task: required
budget: { turns: 200, minutes: 360 }

args:
  route: { type: string, default: auto, description: "fast for read-only work, full for work that writes, or auto to tell from the task" }
  parallel: { type: integer, default: 0, description: "How many agents at once; 0 is 2, or 1 if other runs or chats are at work" }
  agents: { type: list, default: [], description: "The agents that take shards and tasks in turn, such as claude,codex" }
  tdd: { type: boolean, description: Each code task starts with a test that fails }
  plan_only: { type: boolean, description: "On the full path, stop after planning" }
  plan_dir: { type: string, default: "", description: A folder of your checkout that gets copies of the run's files }
  lang: { type: string, default: "", description: "The language that agents write to you in, such as zh or en" }

launch:
  - { if: "args.route | lower not in ['auto', 'fast', 'full']", say: "--route is auto, fast or full", refuse: true }
  - { if: args.parallel < 0, say: --parallel is not negative, refuse: true }
  - if: &is_fast args.route | lower == 'fast' or (args.route | lower == 'auto' and profile.is_read_only and not args.plan_only)
    say: "Route: the fast path, which only reads. To change files, add --route full."
  - if: args.route | lower == 'full' or (args.route | lower == 'auto' and (args.plan_only or not profile.is_read_only))
    say: "Route: the full path, with a plan and a merge. To only read, add --route fast."
  - if: profile.is_risky and not profile.is_read_only
    say: "A mistake here looks hard to undo ({{ profile.because }})."
    suggest: flow-deep

instructions: |
  {% if args.lang %}Write what people will read in {{ {'zh': 'Chinese', 'en': 'English'}[args.lang | lower] or args.lang }}. Leave code, commands, ids and JSON keys as they are.{% endif %}

steps:
  - { id: open, call: flow-open, with: { plan_dir: "{{ args.plan_dir }}", agents: "{{ args.agents }}" } }
  - { id: capabilities, action: capabilities.check, with: { task: "{{ task }}" } }

  - id: fast
    title: Fast path
    if: *is_fast
    call: flow-survey
    with:
      agents: "{{ args.agents }}"
      parallel: &width "{{ args.parallel or (1 if steps.capabilities.others_active else 2) }}"

  - id: full
    title: Full path
    if: steps.fast.status == 'skipped'
    steps:
      # The goal is the task with its checks. An agent writes a contract only if you later change the goal.
      - { id: goal, if: not record.contract, action: contract.set }
      - { id: contract, if: feedback, call: flow-contract }
      - { id: think, if: record.fallback, call: flow-think, on_failure: ask }

      - { id: plan, title: Plan, call: flow-plan, with: { tdd: "{{ args.tdd }}", approved_later: true } }
      - id: approve_plan
        title: Approve the plan
        gate: { confirm: Approve the plan, message: "{{ record.text.plan }}", send_back: plan }
      # Runs only when a later step sends the work back to it.
      - { id: amend, if: feedback, call: flow-plan, with: { tdd: "{{ args.tdd }}", consent: true } }

      - id: deliver
        if: not args.plan_only
        steps:
          - id: execute
            title: Execute
            call: flow-execute
            with: { tdd: "{{ args.tdd }}", agents: "{{ args.agents }}", parallel: *width }
          # Execution leaves a fallback open only when it is the second in its phase.
          - { id: rethink, if: record.fallback, action: run.back, with: { to: think } }

          - { id: verify, title: Verify, action: contract.verify, on_failure: continue }
          - { id: iterate, title: Iterate, if: not steps.verify.ok, call: flow-iterate, on_failure: ask }
          - { id: judge, if: steps.contract.ok, action: contract.judge }
          - id: rework
            if: steps.judge.rejected
            action: run.back
            with: { to: amend, message: "These criteria are not met: {{ steps.judge.rejected | join('; ') }}" }

          - { id: changed, action: git.changed, on_failure: continue }
          - id: accept
            title: Accept
            gate:
              send_back: amend
              message: "{{ '' if steps.changed.ok else 'No file has changed, so nothing will be merged.\n\n' }}{{ record.text.result }}"
          - { id: land, title: Merge, if: steps.changed.ok, action: git.merge }

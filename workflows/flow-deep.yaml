version: 1
name: flow-deep
description: For work that is hard to undo. A goal contract, a reviewed plan, tests first, and evidence for each criterion.
task: required
budget: { turns: 400, minutes: 720 }

args:
  recall: { type: boolean, default: true, description: Look up the project's learnings }
  prompt: { type: boolean, default: true, description: "Score the task, and rewrite it if it is under 8" }
  think: { type: boolean, default: true, description: Think before planning }
  think_hard: { type: boolean, description: Think at greater length }
  mermaid: { type: boolean, default: true, description: Draw diagrams }
  discuss: { type: boolean, default: true, description: Have three roles discuss the task }
  reason: { type: boolean, description: "Have blind judges pick among three proposals, in place of the discussion" }
  skill_match: { type: boolean, default: true, description: Assign capabilities to phases }
  prime: { type: boolean, default: true, description: Use prime-agent where it is installed }
  plan: { type: boolean, default: true, description: "Review and approve a full plan; without it, the least that tests need" }
  panel: { type: boolean, default: true, description: Have a panel review the plan }
  panel_depth: { type: string, default: basic, description: "quick, basic or advanced: 1, 3 or 5 seats" }
  panel_roles: { type: list, default: [], description: "The seats, such as R02,R06 or security,qa" }
  plan_only: { type: boolean, description: Stop after planning }
  plan_dir: { type: string, default: "", description: A folder of your checkout that gets copies of the run's files }
  tdd: { type: boolean, default: true, description: Each code task starts with a test that fails }
  tdd_dual: { type: boolean, description: Keep the test writer and the implementer apart }
  multi: { type: boolean, default: true, description: Run agents side by side }
  parallel: { type: integer, default: 0, description: "How many at once; 0 is 2, or 1 if other runs or chats are at work" }
  agents: { type: list, default: [], description: "The agents that take tasks and seats in turn, such as claude,codex" }
  review: { type: boolean, default: true, description: Review the code }
  metric: { type: string, default: "", description: A command whose last number must reach the target }
  target: { type: string, default: "", description: What the metric must reach }
  direction: { type: string, default: "", description: "up or down: the way in which the metric gets better" }
  guard: { type: string, default: "", description: A command that must keep passing }
  iterate: { type: integer, default: 3, description: Rounds of one change each after a failed verification }
  ralph: { type: boolean, default: true, description: Repeat those rounds until the goal is met or the work is stuck }
  ralph_max: { type: integer, default: 10, description: How often they repeat before you are asked }
  distill: { type: boolean, default: true, description: Offer to keep what the run has taught }
  confirm: { type: boolean, default: true, description: Stop at each stage's report }
  lang: { type: string, default: "", description: "The language that agents write to you in, such as zh or en" }

launch:
  - if: profile.is_small and not profile.is_risky
    say: This looks small and easy to undo, which needs fewer stages.
    suggest: flow
  - if: args.panel_depth | lower not in ['quick', 'basic', 'advanced']
    say: --panel-depth is quick, basic or advanced
    refuse: true
  - { if: args.plan_only and not args.plan, say: --plan-only and --no-plan exclude each other, refuse: true }
  - { if: args.tdd_dual and not args.tdd, say: --tdd-dual and --no-tdd exclude each other, refuse: true }
  - if: >-
      (args.metric or args.target or args.direction)
      and not (args.metric and args.target and (args.direction or args.target[0] in '<>'))
    say: --metric, --target and --direction go together
    refuse: true
  - if: args.parallel < 0 or args.iterate not in range(1, 1001) or args.ralph_max not in range(1, 1001)
    say: --iterate and --ralph-max are from 1 to 1000, and --parallel is not negative
    refuse: true

instructions: |
  {% if args.lang %}Write what people will read in {{ {'zh': 'Chinese', 'en': 'English'}[args.lang | lower] or args.lang }}. Leave code, commands, ids and JSON keys as they are.{% endif %}

steps:
  - { id: open, call: flow-open, with: { plan_dir: "{{ args.plan_dir }}", agents: "{{ args.agents }}" } }
  # These two find a mistake in the flags before a token is spent.
  - id: terms
    if: (args.metric or args.guard) and not record.contract
    action: contract.set
    with: &terms
      metric: "{{ args.metric }}"
      target: "{{ args.target }}"
      direction: "{{ args.direction }}"
      guard: "{{ args.guard }}"
  - { id: roles, if: args.panel_roles, action: panel.seat, with: { roles: "{{ args.panel_roles }}" } }

  - { id: recall, title: Recall, if: args.recall, call: flow-recall, on_failure: ask }

  - id: preflight
    title: Preflight
    steps:
      - id: capabilities
        action: capabilities.check
        with: { task: "{{ task }}", without: "{{ [] if args.prime else ['C34'] }}" }
      - id: preflight_report
        if: >-
          steps.capabilities.missing or (args.confirm and record.notes | selectattr('title', 'startingwith', 'Relevant history')
          | rejectattr('text', 'eq', 'No learning matches the task.') | list)
        gate:
          confirm: "{{ 'Go on without ' ~ steps.capabilities.missing | join(', ') if steps.capabilities.missing else 'Confirm the preflight' }}"
          message: |
            {% for note in record.notes if note.title is startingwith('Relevant history') %}## {{ note.title }}

            {{ note.text }}

            {% endfor %}{{ steps.capabilities.output }}

  - { id: contract, title: Goal contract, call: flow-contract, with: *terms }

  - id: path
    if: record.contract.low_risk and not profile.is_risky
    gate:
      question: This is small and easy to undo. Which path?
      options: [Short, Full]
      message: The short path keeps the contract, a minimal plan, tests first and verification. The full one has every stage.

  - id: prompt
    title: Prompt
    if: args.prompt and steps.path.output != 'Short'
    call: flow-prompt
    with: { confirm: "{{ args.confirm }}" }
    on_failure: ask

  - id: explore
    title: Explore
    if: (profile.names_approach or profile.is_vague) and steps.path.output != 'Short'
    call: flow-explore
    with:
      confirm: "{{ args.confirm }}"
      metric: "{{ args.metric }}"
      target: "{{ args.target }}"
      direction: "{{ args.direction }}"
      guard: "{{ args.guard }}"
    on_failure: ask

  - id: think
    title: Think
    if: (args.think and steps.path.output != 'Short') or record.fallback
    call: flow-think
    with:
      hard: "{{ args.think_hard }}"
      mermaid: "{{ args.mermaid }}"
      clarify: true
      skill_match: "{{ args.skill_match }}"
      discuss: "{{ args.discuss }}"
      reason: "{{ args.reason }}"
      agents: "{{ args.agents }}"
      parallel: &width "{{ 1 if not args.multi else args.parallel or (1 if steps.capabilities.others_active else 2) }}"
      confirm: "{{ args.confirm }}"
    on_failure: ask

  - id: plan
    title: Plan
    if: args.plan or args.tdd or record.plan
    call: flow-plan
    with:
      tdd: "{{ args.tdd }}"
      precise: true
      minimal: "{{ not args.plan or steps.path.output == 'Short' }}"
      approved_later: true

  - id: plan_review
    title: Plan review
    if: args.plan and steps.path.output != 'Short'
    call: flow-review
    with: { title: Plan review, tdd: "{{ args.tdd }}", agents: "{{ args.agents }}", confirm: "{{ args.confirm }}" }
    on_failure: ask

  - id: panel
    title: Panel
    if: args.panel and args.plan and steps.path.output != 'Short'
    call: flow-review
    with:
      title: Panel
      panel: true
      depth: "{{ args.panel_depth | lower }}"
      roles: "{{ args.panel_roles }}"
      tdd: "{{ args.tdd }}"
      agents: "{{ args.agents }}"
      parallel: *width
      confirm: "{{ args.confirm }}"
    on_failure: ask

  - id: approve_plan
    title: Approve the plan
    if: args.plan or record.fallbacks or record.waivers
    gate: { confirm: Approve the plan, message: "{{ record.text.plan }}", send_back: plan }

  # Runs only when a later step sends the work back to it.
  - { id: amend, if: feedback, call: flow-plan, with: { tdd: "{{ args.tdd }}", precise: true, consent: true } }

  - id: code_plan
    title: Code plan
    if: args.plan and steps.path.output != 'Short'
    call: flow-code-plan
    with: { confirm: "{{ args.confirm }}" }
    on_failure: ask

  - id: deliver
    if: not args.plan_only
    steps:
      - id: execute
        title: Execute
        call: flow-execute
        with: &execution
          tdd: "{{ args.tdd }}"
          dual: "{{ args.tdd_dual }}"
          agents: "{{ args.agents }}"
          parallel: *width

      - id: review
        title: Code review
        if: args.review and steps.path.output != 'Short' and not record.fallback
        steps:
          - id: code_review
            call: flow-review
            with: { title: Code review, code: true, tdd: "{{ args.tdd }}", agents: "{{ args.agents }}", confirm: "{{ args.confirm }}" }
            on_failure: ask
          - { id: review_fixes, if: record.open_tasks, call: flow-execute, with: *execution }

      # Execution leaves a fallback open only when it is the second in its phase.
      - { id: rethink, if: record.fallback, action: run.back, with: { to: think } }

      - { id: verify, title: Verify, action: contract.verify, on_failure: continue }

      - id: iterate
        title: Iterate
        if: not steps.verify.ok
        call: flow-iterate
        with: { rounds: "{{ args.iterate }}", loops: "{{ args.ralph_max if args.ralph else 1 }}" }
        on_failure: ask

      - { id: judge, title: Your criteria, action: contract.judge }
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

      - id: distil
        title: Distil
        if: args.distill and record.result.status == 'done'
        call: flow-distil
        on_failure: ask

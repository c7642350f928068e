version: 1
name: flow
description: For a few steps that are easy to undo. A plan, parallel tasks and fresh evidence, with more stages by flag.
task: required
budget: { turns: 200, minutes: 360 }

args:
  quick: { type: boolean, description: "No prompt stage and no plan, and one agent" }
  standard: { type: boolean, description: "The default: prompt, plan, execute and verify" }
  deep: { type: boolean, description: "Adds --think, --mermaid and --discuss" }
  prompt: { type: boolean, default: true, description: "Score the task, and rewrite it if it is under 8" }
  think: { type: boolean, description: Think before planning }
  think_hard: { type: boolean, description: Think at greater length }
  mermaid: { type: boolean, description: "Think, with diagrams" }
  discuss: { type: boolean, description: "Think, and have three roles discuss the task" }
  reason: { type: boolean, description: "Think, and have blind judges pick among three proposals" }
  clarify: { type: boolean, description: "Think, and ask up to five questions about the gaps" }
  plan: { type: boolean, default: true, description: Plan before any code }
  strict_plan: { type: boolean, default: true, description: The plan must score 8 and have your approval }
  precise_plan: { type: boolean, description: "Each task gives signatures, and how to undo it" }
  plan_review: { type: boolean, description: Have a fresh agent review the plan }
  code_plan: { type: boolean, description: Break each code task into steps that hold their code }
  plan_only: { type: boolean, description: Stop after planning }
  plan_dir: { type: string, default: "", description: A folder of your checkout that gets copies of the run's files }
  tdd: { type: boolean, description: Each code task starts with a test that fails }
  tdd_dual: { type: boolean, description: "As --tdd, with the test writer and the implementer kept apart" }
  multi: { type: boolean, default: true, description: Run agents side by side }
  parallel: { type: integer, default: 0, description: "How many at once; 0 is 2, or 1 if other runs or chats are at work" }
  agents: { type: list, default: [], description: "The agents that take tasks and seats in turn, such as claude,codex" }
  review: { type: boolean, description: Review the code }
  verify: { type: boolean, default: true, description: Run every check on the final tree }
  metric: { type: string, default: "", description: A command whose last number must reach the target }
  target: { type: string, default: "", description: What the metric must reach }
  direction: { type: string, default: "", description: "up or down: the way in which the metric gets better" }
  guard: { type: string, default: "", description: A command that must keep passing }
  iterate: { type: integer, default: 3, description: Rounds of one change each after a failed verification }
  ralph: { type: boolean, description: Repeat those rounds until the goal is met or the work is stuck }
  ralph_max: { type: integer, default: 10, description: How often they repeat before you are asked }
  confirm: { type: boolean, default: true, description: Stop at each stage's report }
  lang: { type: string, default: "", description: "The language that agents write to you in, such as zh or en" }

launch:
  - if: "[args.quick, args.standard, args.deep] | select | list | length > 1"
    say: --quick, --standard and --deep exclude each other
    refuse: true
  - if: (args.quick or not args.plan) and (args.plan_only or args.plan_review or args.code_plan or args.precise_plan)
    say: --quick and --no-plan leave no plan for --plan-only, --plan-review, --code-plan or --precise-plan
    refuse: true
  - if: not args.verify and (args.metric or args.guard or args.ralph)
    say: --metric, --guard and --ralph need the verification that --no-verify leaves out
    refuse: true
  - if: >-
      (args.metric or args.target or args.direction)
      and not (args.metric and args.target and (args.direction or args.target[0] in '<>'))
    say: --metric, --target and --direction go together
    refuse: true
  - if: args.parallel < 0 or args.iterate not in range(1, 1001) or args.ralph_max not in range(1, 1001)
    say: --iterate and --ralph-max are from 1 to 1000, and --parallel is not negative
    refuse: true
  - if: profile.is_risky
    say: "A mistake here looks hard to undo ({{ profile.because }})."
    suggest: flow-deep
  - if: >-
      args.plan and not args.quick and not args.plan_review
      and (profile.is_risky or profile.names_approach or profile.kind in ['security', 'data'])
    say: This involves a choice of technology, security or data. With --plan-review a fresh agent checks the plan first.

instructions: |
  {% if args.lang %}Write what people will read in {{ {'zh': 'Chinese', 'en': 'English'}[args.lang | lower] or args.lang }}. Leave code, commands, ids and JSON keys as they are.{% endif %}

steps:
  - { id: open, call: flow-open, with: { plan_dir: "{{ args.plan_dir }}", agents: "{{ args.agents }}" } }
  - { id: capabilities, action: capabilities.check, with: { task: "{{ task }}" } }

  # The goal is the task with its checks. An agent writes a contract only if you later change the goal.
  - id: goal
    if: not record.contract
    action: contract.set
    with: &terms
      metric: "{{ args.metric }}"
      target: "{{ args.target }}"
      direction: "{{ args.direction }}"
      guard: "{{ args.guard }}"
  - { id: contract, if: feedback, call: flow-contract, with: *terms }

  - id: prompt
    title: Prompt
    if: args.prompt and not args.quick
    call: flow-prompt
    with: { confirm: "{{ args.confirm }}" }
    on_failure: ask

  - id: think
    title: Think
    if: >-
      args.deep or args.think or args.think_hard or args.mermaid or args.discuss or args.reason or args.clarify
      or record.fallback
    call: flow-think
    with:
      hard: "{{ args.think_hard }}"
      mermaid: "{{ args.mermaid or args.deep }}"
      clarify: "{{ args.clarify }}"
      discuss: "{{ args.discuss or args.deep }}"
      reason: "{{ args.reason }}"
      agents: "{{ args.agents }}"
      parallel: &width "{{ 1 if args.quick or not args.multi else args.parallel or (1 if steps.capabilities.others_active else 2) }}"
      confirm: "{{ args.confirm }}"
    on_failure: ask

  # Tests first need a task with a check, so they get the least plan even where none is wanted.
  - id: plan
    title: Plan
    if: (args.plan and not args.quick) or args.tdd or args.tdd_dual or record.plan
    call: flow-plan
    with:
      tdd: &tdd "{{ args.tdd or args.tdd_dual }}"
      precise: "{{ args.precise_plan }}"
      minimal: "{{ args.quick or not args.plan or not args.strict_plan }}"
      approved_later: true

  - id: plan_review
    title: Plan review
    if: args.plan_review
    call: flow-review
    with: { title: Plan review, tdd: *tdd, agents: "{{ args.agents }}", confirm: "{{ args.confirm }}" }
    on_failure: ask

  - id: approve_plan
    title: Approve the plan
    if: (args.plan and args.strict_plan and not args.quick) or record.fallbacks or record.waivers
    gate:
      confirm: Approve the plan
      send_back: plan
      message: |
        {% set phases = record.plan.tasks | map(attribute='phase') | unique | list -%}
        {% set folders = record.plan.tasks | map(attribute='files') | select | map('first') | map('split', '/')
          | map('reverse') | map('list') | selectattr('1') | map(attribute='1') | unique | list -%}
        {{ record.text.plan }}
        {% if not args.plan_review and (phases | length >= 5 or folders | length >= 3) %}
        A plan of so many phases or modules is worth a review: start with --plan-review to have one.
        {% endif %}

  # Runs only when a later step sends the work back to it.
  - id: amend
    if: feedback
    call: flow-plan
    with:
      tdd: *tdd
      precise: "{{ args.precise_plan }}"
      minimal: "{{ not steps.approve_plan.ok }}"
      consent: "{{ steps.approve_plan.ok }}"

  - id: code_plan
    title: Code plan
    if: args.code_plan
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
          tdd: *tdd
          dual: "{{ args.tdd_dual }}"
          agents: "{{ args.agents }}"
          parallel: *width

      - id: review
        title: Code review
        if: args.review and not record.fallback
        steps:
          - id: code_review
            call: flow-review
            with: { title: Code review, code: true, tdd: *tdd, agents: "{{ args.agents }}", confirm: "{{ args.confirm }}" }
            on_failure: ask
          - { id: review_fixes, if: record.open_tasks, call: flow-execute, with: *execution }

      # Execution leaves a fallback open only when it is the second in its phase.
      - { id: rethink, if: record.fallback, action: run.back, with: { to: think } }

      - { id: verify, title: Verify, if: args.verify, action: contract.verify, on_failure: continue }

      - id: iterate
        title: Iterate
        if: args.verify and not steps.verify.ok
        call: flow-iterate
        with: { rounds: "{{ args.iterate }}", loops: "{{ args.ralph_max if args.ralph else 1 }}" }
        on_failure: ask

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

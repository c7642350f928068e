# What `capabilities.check` looks for. A `capabilities.yaml` beside your `config.yaml`, or in a project's `.flowsmith/`,
# adds entries, or changes those fields of an entry that it gives. Nothing in a registry is ever run.
version: 1
capabilities:
  # Layer 1: a run cannot do without these.
  - id: C01
    name: Preflight
    kind: discipline
    layer: 1
    stage: preflight
    presence: { built_in: true }
    routing: Know what is installed before a plan counts on it.
  - id: C02
    name: Prompt scoring
    kind: discipline
    layer: 1
    stage: prompt
    presence: { built_in: true }
    routing: Score the task, and rewrite it if it is unclear.
  - id: C03
    name: Stepwise thinking
    kind: discipline
    layer: 1
    stage: think
    presence: { built_in: true }
    routing: Work through parts, dependencies and risks before you choose an approach.
  - id: C04
    name: Diagrams
    kind: tool
    layer: 1
    stage: think
    presence: { built_in: true }
    routing: Draw structure and order in Mermaid.
  - id: C05
    name: Planning
    kind: orchestrator
    layer: 1
    stage: plan
    presence: { built_in: true }
    routing: Give each task its files, a check and its dependencies. Flowsmith writes the plan's files.
    depends_on: [C03]
  - id: C06
    name: Parallel agents
    kind: orchestrator
    layer: 1
    stage: execute
    presence: { built_in: true }
    routing: Tasks that share no file run side by side, so keep them apart where you can.
    depends_on: [C14]

  # Layer 2: quality.
  - id: C10
    name: Test first
    kind: discipline
    layer: 2
    stage: execute
    presence: { built_in: true }
    routing: A change of behaviour begins with a test that is seen to fail.
  - id: C11
    name: Code plans
    kind: discipline
    layer: 2
    stage: plan
    presence: { built_in: true }
    routing: Break a coding task into steps of a few minutes each.
  - id: C12
    name: Review
    kind: discipline
    layer: 2
    stage: review
    presence: { built_in: true }
    routing: Reviewers read and report, and cannot write.
  - id: C13
    name: Iteration
    kind: orchestrator
    layer: 2
    stage: iterate
    presence: { built_in: true }
    routing: Make one change, measure it, and keep or revert it.
    depends_on: [C14, C15]
  - id: C14
    name: Verification
    kind: discipline
    layer: 2
    stage: verify
    presence: { built_in: true }
    routing: Only a command that ran on the final tree is evidence.
  - id: C15
    name: Debugging
    kind: discipline
    layer: 2
    stage: execute
    presence: { built_in: true }
    routing: State a cause and reproduce the fault before any fix.

  # Layer 3: thinking.
  - id: C20
    name: Thinking
    kind: discipline
    layer: 3
    stage: think
    presence: { built_in: true }
    routing: Compare the approaches, and say why one wins.
    depends_on: [C03]
  - id: C21
    name: Hard thinking
    kind: discipline
    layer: 3
    stage: think
    trigger: [architecture, redesign, migration, concurrency, trade-off, 架构, 迁移, 并发, 权衡]
    presence: { built_in: true }
    routing: Follow each approach to the ways in which it fails, and to the cost of undoing it.
    depends_on: [C03]
    excludes: [C20]
  - id: C22
    name: Three-role discussion
    kind: discipline
    layer: 3
    stage: think
    presence: { built_in: true }
    routing: Three agents take a side each, and then challenge one another.
  - id: C23
    name: Blind judges
    kind: discipline
    layer: 3
    stage: think
    trigger: [blind judge, blind review, 盲评]
    presence: { skill: [blind-judges, reason] }
    routing: Have rival answers judged by readers who do not know whose they are.
    excludes: [C22]

  # Layer 4: for some tasks.
  - id: C30
    name: Web research
    kind: tool
    layer: 4
    stage: explore
    trigger: [http, url, website, web search, online, 网页, 网站, 联网]
    presence: { skill: [web-access], mcp: [fetch, context7], program: [curl] }
    routing: Read the source itself, and cite its URL.
  - id: C31
    name: HarmonyOS
    kind: tool
    layer: 4
    stage: execute
    trigger: [harmonyos, arkts, arkui, 鸿蒙]
    presence: { skill: [harmonyos], program: [hvigorw] }
    routing: Build and check ArkTS with the platform's own tools.
  - id: C32
    name: Browser tests
    kind: tool
    layer: 4
    stage: verify
    trigger: [browser, e2e, playwright, screenshot, 浏览器, 截图]
    presence: { skill: [webapp-testing], mcp: [playwright, chrome-devtools], program: [playwright] }
    routing: Prove what a page does in a real browser.
  - id: C33
    name: Linear
    kind: tool
    layer: 4
    stage: explore
    trigger: [linear issue, linear ticket, linear.app]
    presence: { skill: [linear], mcp: [linear, linear-server] }
    routing: Read the issue and its comments for requirements.
  - id: C34
    name: Prime agent
    kind: tool
    layer: 4
    stage: review
    trigger: [security audit, code verification, vulnerability, 安全审计, 漏洞]
    presence: { skill: [prime-agent], program: [prime-agent] }
    routing: Give it security audits and the verification of code.

  # Layer 5: safety.
  - id: C40
    name: Command guard
    kind: tool
    layer: 5
    stage: execute
    presence: { built_in: true }
    routing: A destructive command is refused, or put to the person.
  - id: C41
    name: Care
    kind: discipline
    layer: 5
    stage: execute
    trigger: [production, delete, drop, migration, payment, 生产, 删除, 支付]
    presence: { built_in: true }
    routing: Give each step that is hard to undo a way back. Nothing lands without approval.
    depends_on: [C40]
  - id: C42
    name: Freeze to a folder
    kind: tool
    layer: 5
    stage: execute
    presence: { built_in: true }
    routing: Write only inside the run's worktree.

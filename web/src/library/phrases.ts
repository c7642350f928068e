// What the shipped hooks, templates and parts of workflows say of themselves.

import { addPhrases } from '../gates/phrases';
import '../launch/phrases';

addPhrases({
  Changelog: '更新日志',
  'Environment file': '环境变量文件',
  Secrets: '密钥检查',
  "Adds the change to each project's changelog, if it keeps one.": '如果项目有更新日志，就把这次改动写进去。',
  'Asks for any fact that the task needs and the code cannot give.': '询问任务需要、而代码无法提供的信息。',
  'Copies .env.example to .env in each project that ignores .env and has none.':
    '在忽略了 .env 且还没有该文件的项目中，把 .env.example 复制为 .env。',
  'Fails if a changed file holds a private key, or an AWS, GitHub, Slack or Anthropic token.':
    '改动的文件中含有私钥，或 AWS、GitHub、Slack、Anthropic 的令牌时失败。',

  Challenge: '质疑',
  Change: '修改',
  'Check the facts': '核对事实',
  Fix: '修复',
  'Pin behaviour': '固定现有行为',
  Reproduce: '复现',
  Restructure: '重构',
  Scope: '确定范围',
  Survey: '摸底',
  Write: '撰写',
  'Answer a hard question about the code, then have a second agent try to refute the answer.':
    '回答关于代码的难题，再由另一个智能体尝试反驳。',
  'Find where the docs and the code disagree, rewrite the pages, and check each claim.':
    '找出文档与代码不一致之处，改写页面，并逐条核对。',
  'Four reviewers read the code, commits or branch that you name. Nothing is changed.':
    '四位评审者阅读你指定的代码、提交或分支，不做任何改动。',
  'One agent makes a small change and one reads it. It stops only for your approval.':
    '一个智能体做小改动，另一个审阅。只在需要你批准时停下。',
  "Plan a restructuring, pin today's behaviour with tests, then change the code and not what it does.":
    '规划重构，用测试固定现有行为，然后只改代码、不改行为。',
  'Reproduce a bug with a failing test, mend its cause, and review the fix.':
    '用失败的测试复现缺陷，修复根因，再评审修复。',

  'Does one task of the plan, in a lane of `for_each: tasks`: a test that fails, the code, and the proof.':
    '在 `for_each: tasks` 的一条泳道中完成计划里的一项任务：失败的测试、代码和证明。',
  'Mends a failure by its root cause: a hypothesis, a reproduction that the engine runs, then the fix.':
    '从根因修复失败：先提出假设，由引擎运行复现，再修复。',
  'Answers a read-only task by cutting it into shards, each of which an agent covers whole.':
    '把只读任务切成分片，每个分片由一个智能体完整覆盖。',
  "Answers the CI and the reviewers of an epic's pull request, with one more commit on its branch.":
    '在史诗的分支上追加一个提交，回应其拉取请求的 CI 和评审者。',
  'Asks one question at a time until the real problem is known, and records it in six parts.':
    '一次问一个问题，直到弄清真正的问题，并分六部分记录。',
  'Breaks each open code task into steps of a few minutes that hold their code.':
    '把每项未完成的编码任务拆成几分钟一步、附带代码的步骤。',
  "Carries out the plan's open tasks, and has the plan amended when one of its assumptions proves wrong.":
    '执行计划中未完成的任务；某个假设不成立时修订计划。',
  'Has a coordinator split an issue into tasks, which agents do side by side in worktrees of their own.':
    '由协调者把议题拆成任务，多个智能体在各自的工作树中并行完成。',
  'Has one agent do the whole task, with no plan.': '由一个智能体完成整个任务，不做计划。',
  'Has several agents propose a way independently, and as many others vote on the proposals.':
    '多个智能体各自提出方案，再由同样数量的其他智能体投票。',
  'Has the plan or the code reviewed, settles the findings, and turns those that stand into changes of the plan.':
    '评审计划或代码，裁定各条意见，并把成立的意见转为对计划的修改。',
  'Looks up what each project has learned about the task, and notes it for the later stages.':
    '查找各项目中与任务相关的经验，记下供后续阶段使用。',
  'Makes one change at a time, which the engine measures and keeps or reverts, until the goal is met.':
    '每次只改一处，由引擎度量后保留或回退，直到达成目标。',
  'Offers to keep what the run has taught as a learning of the project.':
    '询问是否把这次运行的收获存为项目的经验。',
  "Runs the project's checks unless the work has passed as it is, and has an agent mend what fails.":
    '当前改动尚未通过检查时运行项目的检查，并由智能体修复失败项。',
  'Scores the task from its text, and has an agent rewrite it only if it is under 8.':
    '根据文本给任务评分，仅在低于 8 分时由智能体改写。',
  "Starts the run's record, and finds a misnamed agent before a token is spent.":
    '建立运行记录，并在消耗 token 之前发现写错名称的智能体。',
  'Thinks the task through before it is planned, with diagrams, open questions and a discussion.':
    '规划之前先把任务想透，包括图表、待解问题和讨论。',
  'Turns the task into a goal contract that a person agrees to.': '把任务转为由你确认的目标契约。',
  'Writes or amends the plan, until the engine finds it valid and scores it 8 or more.':
    '编写或修订计划，直到引擎认定有效且评分不低于 8 分。',
});

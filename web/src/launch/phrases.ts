// What the shipped workflows say on the card that starts a run: what they are for, their arguments, and their advice.

import { addPhrases } from '../gates/phrases';
import '../record/phrases';

addPhrases({
  'A feature from requirement to review, across any number of repositories. You talk each stage through.':
    '从需求到评审完成一个功能，可跨任意多个仓库。每个阶段都由你参与讨论。',
  'Several agents do one task in worktrees of their own. The checks rank them, and the one that you pick lands.':
    '多个智能体在各自的工作树中完成同一任务。检查结果决定排名，你选中的那份会被合并。',
  'For work that is hard to undo. A goal contract, a reviewed plan, tests first, and evidence for each criterion.':
    '用于难以撤销的工作：目标契约、经评审的计划、测试先行，每条标准都有证据。',
  'For a few steps that are easy to undo. A plan, parallel tasks and fresh evidence, with more stages by flag.':
    '用于容易撤销的小任务：计划、并行任务和最新证据，可用选项增加阶段。',
  'Spreads a task over agents. Read-only work is cut into shards; work that writes gets a plan and parallel worktrees.':
    '把任务分给多个智能体：只读工作切成分片，要写入的工作先规划，再并行执行。',
  'Carries a GitHub issue to a pull request, and answers its CI and its reviewers.':
    '把 GitHub 议题做成拉取请求，并回应 CI 和评审者。',
  "Researches a GitHub issue, and adds a plan and acceptance criteria below its author's text.":
    '调研 GitHub 议题，并在原文下方补充计划和验收标准。',
  'Carries the stories of a GitHub epic, in order, to one pull request or to a merged one each.':
    '按顺序完成 GitHub 史诗中的各个故事，汇成一个拉取请求，或逐个合并。',
  'Has an agent rate and rewrite the task as a prompt. The total is computed, and nothing is changed.':
    '由智能体把任务当作提示词评分并改写。总分由程序计算，不做任何改动。',
  'Two to eight entrants, each AGENT or AGENT:MODEL': '2 到 8 个参赛者，格式为 AGENT 或 AGENT:MODEL',
  'How many times an entrant works before failing checks count against it':
    '检查仍未通过时，参赛者最多尝试几轮后计为未通过',
  "An agent does the task, the project's checks judge it, and a person approves the merge.":
    '智能体完成任务，项目的检查给出结论，再由你批准合并。',
  "The project's checks judge a workspace's changes, and a person approves the merge. The task is the commit message.":
    '项目的检查评判工作区的改动，再由你批准合并。任务即提交信息。',
  "Runs the project's checks on the checkout as it is, and records the evidence.":
    '在当前检出上运行项目的检查，并记录证据。',
  'How many times the agent works before failing checks go to the person':
    '检查仍未通过时，智能体最多尝试几轮后交给你处理',

  'This looks small and easy to undo, which needs fewer stages.':
    '这项任务看起来不大，也容易撤销，不需要这么多阶段。',
  'A mistake here looks hard to undo (*).': '这里一旦出错似乎很难撤销（$1）。',
  'This involves a choice of technology, security or data. With --plan-review a fresh agent checks the plan first.':
    '这涉及技术选型、安全或数据。加上 --plan-review，会先由另一个智能体检查计划。',
  'Route: the fast path, which only reads. To change files, add --route full.':
    '路径：快速路径，只读。要改动文件，请加上 --route full。',
  'Route: the full path, with a plan and a merge. To only read, add --route fast.':
    '路径：完整路径，含计划与合并。若只需阅读，请加上 --route fast。',
  '--* exclude each other': '这些选项不能同时使用：--$1',

  'No prompt stage and no plan, and one agent': '跳过提示词和计划阶段，只用一个智能体',
  'The default: prompt, plan, execute and verify': '默认流程：提示词、计划、执行、验证',
  'Adds --think, --mermaid and --discuss': '等于加上 --think、--mermaid 和 --discuss',
  "Look up the project's learnings": '查找项目已有的经验',
  'Score the task, and rewrite it if it is under 8': '给任务评分，低于 8 分则改写',
  'Think before planning': '规划之前先思考',
  'Think at greater length': '思考得更深入',
  'Draw diagrams': '绘制图表',
  'Think, with diagrams': '思考并绘制图表',
  'Have three roles discuss the task': '由三个角色讨论任务',
  'Think, and have three roles discuss the task': '思考，并由三个角色讨论任务',
  'Have blind judges pick among three proposals, in place of the discussion':
    '不做讨论，改由盲评从三个方案中选择',
  'Think, and have blind judges pick among three proposals': '思考，并由盲评从三个方案中选择',
  'Think, and ask up to five questions about the gaps': '思考，并就不明之处最多提五个问题',
  'Assign capabilities to phases': '把能力分配到各期',
  'Use prime-agent where it is installed': '已安装 prime-agent 时使用它',
  'Plan before any code': '写代码之前先规划',
  'Review and approve a full plan; without it, the least that tests need':
    '评审并批准完整的计划；关闭后只做测试所需的最小计划',
  'The plan must score 8 and have your approval': '计划须达到 8 分并经你批准',
  'Each task gives signatures, and how to undo it': '每个任务都写明函数签名和撤销方法',
  'Have a fresh agent review the plan': '由另一个智能体评审计划',
  'Have a panel review the plan': '由专家组评审计划',
  'quick, basic or advanced: 1, 3 or 5 seats': 'quick、basic 或 advanced：1、3 或 5 位成员',
  'The seats, such as R02,R06 or security,qa': '成员，如 R02,R06 或 security,qa',
  'Break each code task into steps that hold their code': '把每个编码任务拆成带代码的步骤',
  'Stop after planning': '规划完成后停止',
  'On the full path, stop after planning': '走完整路径时，规划完成后停止',
  "A folder of your checkout that gets copies of the run's files": '把计划文件复制到你检出目录中的这个文件夹',
  'Each code task starts with a test that fails': '每个编码任务都从一个失败的测试开始',
  'Keep the test writer and the implementer apart': '写测试的与写实现的互不通气',
  'As --tdd, with the test writer and the implementer kept apart': '同 --tdd，且写测试的与写实现的互不通气',
  'Run agents side by side': '让多个智能体并行工作',
  'How many agents propose and vote, or work at once': '参与提案和投票或同时工作的智能体数量',
  'How many * once; 0 is 2, or 1 if other runs or chats are at work':
    '同时运行几个；0 表示 2 个，有其他运行或对话在工作时为 1 个',
  'The agents that take * in turn, such as claude,codex': '轮流承担工作的智能体，如 claude,codex',
  'Review the code': '评审代码',
  'Run every check on the final tree': '对最终内容运行所有检查',
  'A command whose last number must reach the target': '一条命令，它输出的最后一个数须达到目标',
  'What the metric must reach': '指标须达到的值',
  'up or down: the way in which the metric gets better': 'up 或 down：指标变好的方向',
  'A command that must keep passing': '必须始终通过的命令',
  'Rounds of one change each after a failed verification': '验证失败后迭代几轮，每轮只改一处',
  'Repeat those rounds until the goal is met or the work is stuck': '重复迭代，直到达成目标或陷入停滞',
  'How often they repeat before you are asked': '重复多少次之后来问你',
  'Offer to keep what the run has taught': '询问是否保存这次运行的经验',
  "Stop at each stage's report": '每个阶段汇报后停下来等你确认',
  'The language that agents write to you in, such as zh or en': '智能体对你使用的语言，如 zh 或 en',
  'A coordinator splits the work over agents that run side by side': '由协调者把工作分给并行的多个智能体',
  'A coordinator splits each story over agents that run side by side':
    '由协调者把每个故事分给并行的多个智能体',
  'Several agents propose a way independently and vote': '多个智能体各自提出方案，再投票',
  'Several agents propose a way for each story and vote': '多个智能体为每个故事提出方案，再投票',
  'How often failed CI and review comments go back to the agent': 'CI 失败和评审意见最多交回智能体几次',
  'Add a plan and acceptance criteria to the issue': '在议题中补充计划和验收标准',
  'Add a plan and acceptance criteria to each story': '在每个故事中补充计划和验收标准',
  'The epic that it is a story of': '它所属的史诗',
  'Report the research and leave the issue as it is': '只汇报调研结果，不改动议题',
  'One branch and pull request for all stories, or a merged pull request for each':
    '所有故事共用一个分支和拉取请求，或每个故事各合并一个拉取请求',
  "The remote's branch to build on, if not its default one": '作为基础的远程分支，不填则用默认分支',
  'How auto-merge merges': 'auto-merge 的合并方式',
  'Merge past branch protection': '绕过分支保护进行合并',
  '--* is from * to *': '--$1 的取值范围是 $2 到 $3',
  'fast for read-only work, full for work that writes, or auto to tell from the task':
    '只读工作用 fast，要写入用 full，auto 则根据任务判断',
});

// The words of the card that starts a run.

import { defineMessages } from '../i18n/messages';

export const { useT, t } = defineMessages('launch', {
  steps: ['Steps', '步骤'],
  task: ['Task', '任务'],
  workflow: ['Workflow', '工作流'],
  workspace: ['Workspace', '工作区'],
  unsent_one: [
    '{{count, number}} line comment on these changes has reached no agent yet.',
    '这些改动上还有 {{count, number}} 条行内评论尚未发给智能体。',
  ],
  unsent_other: [
    '{{count, number}} line comments on these changes have reached no agent yet.',
    '这些改动上还有 {{count, number}} 条行内评论尚未发给智能体。',
  ],
  setup: ['Set-up', '初始化'],
  newRun: ['New run', '新建运行'],
  mergeTitle: ['Merge this workspace’s changes', '合并此工作区的改动'],
  mergeText: [
    'The checks run first. Nothing merges until you have seen them and approved.',
    '会先运行检查。你查看结果并批准之后才会合并。',
  ],
  commitMessage: ['Commit message', '提交信息'],
  taskExample: ['Say what should be done, and how to tell that it works', '说明要做什么，以及怎样算完成'],
  start: ['Start run', '开始运行'],
  startMerge: ['Run the checks', '运行检查'],
  noWorkspace: ['Open a project first', '请先打开一个项目'],
  noWorkspaceText: [
    'A run starts in a workspace. Add one from Home.',
    '运行需要在工作区中开始，请先在首页添加。',
  ],
  'source.project': ['From the repository', '来自仓库'],
  'source.user': ['Yours', '个人'],
  'source.built-in': ['Built in', '内置'],
  listHint: ['Separate the items with commas.', '各项用英文逗号分隔。'],
  required: ['Required', '必填'],
  preview: ['What will happen', '将会发生什么'],
  needsArgs: ['Fill in {{names}} to see the plan.', '填写 {{names}} 后可查看计划。'],
  from: ['from', '基于'],
  check: ['Check', '检查'],
  detected: ['detected', '自动检测'],
  unchecked: [
    'Nothing will check the work in {{names}}, so it will be unverified. List your checks in .flowsmith/config.yaml.',
    '{{names}} 中的改动不会经过任何检查，将标记为“未验证”。可在 .flowsmith/config.yaml 中列出检查命令。',
  ],
  runsNoChecks: [
    'This workflow runs no check, so the work will be unverified.',
    '此工作流不运行任何检查，改动将标记为“未验证”。',
  ],
  editsInPlace: [
    'It works in place, in your own files, and cannot be undone.',
    '它直接在你的文件中原地运行，无法撤销。',
  ],
  needsTrust: [
    'The project brings commands of its own. You are asked to trust them when you start.',
    '该项目自带命令。开始运行时会请你确认是否信任。',
  ],
  dirty: ['Should the run start with your present changes?', '要带上你当前的改动吗？'],
  dirtyText: ['Your own files stay as they are either way.', '无论怎么选，你自己的文件都不会被改动。'],
  include: ['Include them', '带上'],
  omit: ['Leave them out', '不带'],
});

// The words of issues and epics on the launch card.

import { defineMessages } from '../i18n/messages';

export const { useT, t } = defineMessages({
  field: ['GitHub issue', 'GitHub 议题'],
  fieldHint: ['Its number, such as 42, or its address.', '填写编号（如 42）或网址。'],
  found: ['On GitHub', 'GitHub 上的内容'],
  looksLikeIssue: [
    'This names a GitHub issue, which its own workflow reads.',
    '这是一个 GitHub 议题，专门的工作流会读取它。',
  ],
  looksLikeEpic: [
    'This looks like an epic, whose stories can be done one by one.',
    '这像是一个史诗，可以逐个完成其中的故事。',
  ],
  use: ['Use {{name}}', '改用 {{name}}'],
  elsewhere: ['That address is in another repository than this project’s.', '该网址不属于此项目的仓库。'],
  pullRequest: [
    'This is a pull request. Give the issue that it is for.',
    '这是拉取请求，请填写它对应的议题。',
  ],
  noStory: [
    'It lists no story. Add lines such as “- [ ] #12” or sub-issues, or do it whole.',
    '其中没有列出故事。请添加“- [ ] #12”这样的行或子议题，或把它当作一个议题来完成。',
  ],
  isClosed: ['It is closed. Reopen it on GitHub to work on it.', '该议题已关闭。请先在 GitHub 上重新打开。'],
  hasRun: [
    '{{run}} has this already, and goes on with the options that it was started with.',
    '{{run}} 已在处理它，将按启动时的选项继续。',
  ],
  goOn: ['Go on with {{run}}', '继续 {{run}}'],
  'how.found': ['{{run}} is under way', '{{run}} 正在进行'],
  'how.resumed': ['Resumed {{run}}', '已继续 {{run}}'],
  'how.rewound': ['{{run}} looks at its pull request again', '{{run}} 正在重新查看它的拉取请求'],
  pushes: [
    'No gate comes before the push: the pull request is your review. Uncommitted changes are left out.',
    '推送之前没有关卡：请在拉取请求中评审。未提交的改动不会包含在内。',
  ],
  merges: [
    'Each story is merged on GitHub once its CI passes, with no gate. Read the stories first.',
    '每个故事在 CI 通过后即在 GitHub 上合并，没有关卡。请先阅读这些故事。',
  ],

  stories: ['Stories', '故事'],
  progress: ['{{done}} of {{count}} done', '已完成 {{done}}/{{count}}'],
  closed: ['Closed', '已关闭'],
  landed: ['On the epic’s branch', '已在史诗的分支上'],
  ticked: ['Ticked', '已勾选'],
  toDo: ['To do', '待办'],
  proposed: ['Proposed, not merged', '已提交，未合并'],
  leftOut: ['Left out: {{reason}}', '未包含：{{reason}}'],

  reset: ['Reset', '重置'],
  resetTitle: ['Reset #{{number}}?', '重置 #{{number}}？'],
  'reset.stopped': ['Stops {{runs}}.', '停止 {{runs}}。'],
  'reset.discarded': ['Discards {{runs}}, which Undo brings back.', '丢弃 {{runs}}，之后可以撤销。'],
  'reset.kept': ['Keeps what has a pull request: {{runs}}.', '保留已有拉取请求的运行：{{runs}}。'],
  'reset.landed': ['{{branch}} keeps the stories that have landed.', '{{branch}} 上已完成的故事会保留。'],
  'reset.github': ['Nothing changes on GitHub.', '不会改动 GitHub 上的任何内容。'],
  nothingToReset: ['#{{number}} has no unfinished work', '#{{number}} 没有未完成的工作'],
  wasReset: ['Reset #{{number}}', '已重置 #{{number}}'],
});

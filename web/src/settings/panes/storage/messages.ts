// The words of the Storage pane.

import { defineMessages } from '../../../i18n/messages';

export const { useT } = defineMessages({
  sizes: ['The home folder', '数据目录'],
  total: ['In all', '合计'],
  worktrees: ['Worktrees', '工作树'],
  kept: ['Kept for undo', '为撤销而保留'],
  logs: ['Logs and transcripts', '日志和对话记录'],
  history: ['History', '历史记录'],
  learnings: ['Learnings and routing', '经验和路由'],
  attachments: ['Attachments', '附件'],
  caches: ['Caches', '缓存'],
  other: ['Settings and the rest', '设置及其他'],

  cleaning: ['Clean up', '清理'],
  endedAgo: ['Runs that ended', '运行的结束时间'],
  anyTime: ['At any time', '不限'],
  ago_one: ['Over {{count}} day ago', '{{count}} 天以前'],
  ago_other: ['Over {{count}} days ago', '{{count}} 天以前'],
  toClean: ['Would be removed', '将被清理'],
  leftAlone: ['Left alone', '不会清理'],
  nothingToClean: ['No run of that age has a worktree to remove', '没有符合条件的工作树需要清理'],
  clean: ['Remove the worktrees', '清理工作树'],
  cleanTitle_one: ['Remove the worktrees of {{count}} run?', '清理 {{count}} 个运行的工作树？'],
  cleanTitle_other: ['Remove the worktrees of {{count}} runs?', '清理 {{count}} 个运行的工作树？'],
  cleanText: ['Their branches stay.', '它们的分支会保留。'],
  cleaned_one: ['Cleaned {{count}} run', '已清理 {{count}} 个运行'],
  cleaned_other: ['Cleaned {{count}} runs', '已清理 {{count}} 个运行'],
  withLogs: ['Delete their logs too', '同时删除它们的日志'],
  'withLogs.about': [
    'Their transcripts and commands’ output go for good. Their results stay, and so do chats.',
    '对话记录和命令输出将被永久删除。运行结果和聊天会保留。',
  ],
  ofLogs: ['{{size}} of logs', '日志 {{size}}'],
  nothingAtAll: ['No run of that age has a worktree or logs', '没有符合条件的工作树或日志需要清理'],
  cleanAll: ['Remove worktrees and logs', '清理工作树和日志'],
  cleanAllTitle_one: ['Clean up after {{count}} run?', '清理 {{count}} 个运行？'],
  cleanAllTitle_other: ['Clean up after {{count}} runs?', '清理 {{count}} 个运行？'],
  cleanAllText: [
    'Their branches stay, and undo brings a worktree back. The logs cannot be brought back.',
    '它们的分支会保留，工作树可以通过撤销恢复。日志无法恢复。',
  ],

  exporting: ['Export', '导出'],
  export: ['Export everything', '导出全部数据'],
  where: ['File or folder', '文件或文件夹'],
  'where.about': [
    'Runs, chats, learnings, settings and unmerged work go into one file of JSON lines, on the machine that runs Flowsmith.',
    '运行、聊天、经验、设置和未合并的工作会写入一个 JSON Lines 文件，保存在运行 Flowsmith 的机器上。',
  ],
  secrets: ['Include secrets', '包含机密'],
  'secrets.about': [
    'Credentials, pairings and copied files such as .env. Whoever has the file can then use them.',
    '凭据、配对信息以及 .env 等复制来的文件。拿到该文件的人都能使用它们。',
  ],
  exported: ['Exported {{size}}', '已导出 {{size}}'],
  bringBack: [
    'Keep the file private. To bring it into a fresh home:',
    '请妥善保管该文件。要导入全新的数据目录，请运行：',
  ],
  withheld_one: ['{{count}} secret file was left out.', '已略去 {{count}} 个机密文件。'],
  withheld_other: ['{{count}} secret files were left out.', '已略去 {{count}} 个机密文件。'],
});

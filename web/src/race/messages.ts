// The words of a race.

import { defineMessages } from '../i18n/messages';

export const { useT } = defineMessages({
  pickOne: ['Pick the winner', '选出胜者'],
  entrants: ['Entrants', '参赛者'],
  ranking: [
    'Ranked by checks, then by a smaller diff, cost and time.',
    '先按检查结果排名，其次比较改动大小、费用和用时。',
  ],
  running: ['{{done}} of {{count}} have finished.', '已完成 {{done}} / {{count}}。'],
  rank: ['Rank {{rank}}', '第 {{rank}} 名'],
  winner: ['Winner', '胜出'],
  checks: ['Checks', '检查'],
  diff: ['Diff', '改动'],
  cost: ['Cost', '费用'],
  time: ['Time', '用时'],
  nothing: ['Changed nothing', '没有改动'],
  log: ['Log', '日志'],
  logOf: ['Log of {{name}}', '{{name}} 的日志'],
  pick: ['Pick', '选用'],
  pickName: ['Pick {{name}}', '选用 {{name}}'],
  pickAgain: ['Pick another', '重新选择'],
  pickNone: ['Pick none', '都不选'],
  pickNoneTitle: ['Stop the race without a winner?', '不选胜者并结束竞赛？'],
  pickNoneText: [
    'Nothing lands. The work of every entrant is kept.',
    '不会合并任何内容，所有参赛者的改动都会保留。',
  ],
  compare: ['Compare the diffs', '对比改动'],
  shown: ['Diff of', '显示改动'],
  left: ['On the left', '左侧'],
  right: ['On the right', '右侧'],
  diffOf: ['The diff of {{name}}', '{{name}} 的改动'],
});

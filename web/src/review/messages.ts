// The words of a review's report and its findings.

import { defineMessages } from '../i18n/messages';
import type { Lens } from '../protocol/generated';

export const LENSES: Lens[] = ['correctness', 'security', 'performance', 'conventions'];

export const { useT } = defineMessages({
  report: ['Review report', '评审报告'],
  'verdict.can-merge': ['Can merge', '可以合并'],
  'verdict.must-fix': ['Must fix', '必须修复'],
  'verdict.incomplete': ['Incomplete', '不完整'],
  'means.can-merge': ['No lens found anything that must be fixed.', '各视角均未发现必须修复的问题。'],
  'means.must-fix_one': ['{{count, number}} finding must be fixed.', '有 {{count, number}} 条意见必须修复。'],
  'means.must-fix_other': [
    '{{count, number}} findings must be fixed.',
    '有 {{count, number}} 条意见必须修复。',
  ],
  'means.incomplete': [
    'A lens gave no report, so something may have been missed.',
    '有视角未给出报告，可能存在遗漏。',
  ],
  stale: ['Stale', '已过期'],
  staleText: [
    'This review is of earlier work. Lines may have moved, and findings may be fixed.',
    '此评审针对的是较早的改动。行号可能已变化，问题也可能已修复。',
  ],
  lenses: ['Lenses', '评审视角'],
  'lens.correctness': ['Correctness', '正确性'],
  'lens.security': ['Security', '安全'],
  'lens.performance': ['Performance', '性能'],
  'lens.conventions': ['Conventions', '规范'],
  noReport: ['It gave no report.', '未给出报告。'],
  mustFix: ['Must fix', '必须修复'],
  advice: ['Advice', '建议'],
  none: ['No findings', '没有发现问题'],
  'severity.blocker': ['Blocker', '阻断'],
  'severity.major': ['Major', '严重'],
  'severity.minor': ['Minor', '次要'],
  'severity.note': ['Note', '备注'],
  finding: ['Finding {{number}}: {{title}}', '意见 {{number}}：{{title}}'],
  choose: ['Choose finding {{number}}', '选择意见 {{number}}'],
  chooseAll: ['Choose all: {{group}}', '全选：{{group}}'],
  noLine: [
    'It is about line {{line}}, which cannot be shown here.',
    '它针对第 {{line}} 行，此处无法显示该行。',
  ],
  fixBar: ['Findings to fix', '待修复的意见'],
  chosen_one: ['{{count, number}} finding chosen', '已选 {{count, number}} 条意见'],
  chosen_other: ['{{count, number}} findings chosen', '已选 {{count, number}} 条意见'],
  comments_one: ['with {{count, number}} line comment', '附 {{count, number}} 条行内评论'],
  comments_other: ['with {{count, number}} line comments', '附 {{count, number}} 条行内评论'],
  message: ['Add a message (optional)', '补充说明（可选）'],
  send: ['Send to {{stage}}', '发给{{stage}}'],
  sent_one: ['Sent {{count, number}} finding to {{stage}}', '已将 {{count, number}} 条意见发给{{stage}}'],
  sent_other: ['Sent {{count, number}} findings to {{stage}}', '已将 {{count, number}} 条意见发给{{stage}}'],
});

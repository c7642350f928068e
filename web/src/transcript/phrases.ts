// The daemon's fixed notices and causes of faults, in Chinese. What an agent's CLI said stays as it was sent.

import { usePreferences } from '../state/preferences';

/** How a fault's message goes on after the agent's name. The CLI's cause may follow a colon. */
const FAULTS = {
  'is not installed': '未安装',
  'is not signed in': '未登录',
  'has reached a usage limit': '已达到用量上限',
  'found its model overloaded': '的模型过载',
  'has filled its context': '的上下文已满',
  stalled: '没有响应',
  'ended before its turn did': '在轮次结束前退出',
  'ended its turn with no reply and no finished tool call': '结束了轮次，但没有回复，也没有完成任何工具调用',
  'would not go on': '不肯继续',
  'could not start': '无法启动',
  failed: '失败',
};

const WHOLE: Record<string, string> = {
  'The quota is back.': '额度已恢复。',
  'The daemon stopped during this turn.': '后台服务在此轮次期间停止。',
  'The answer came too late for Codex to use.': '回答来得太晚，Codex 未能采用。',
  "Look for an allow rule in the agent's own settings.": '请检查智能体自身的设置中是否有放行规则。',
  'Turn the sandbox on, or use another agent for read-only work.': '请开启沙箱，或换一个智能体来做只读工作。',
};

/** `@` is an agent's name, and `*` any text. The first that fits is used. */
const FORMS: [string, string][] = [
  ['@ is trying again: * (attempt * of *)', '$1 正在重试（第 $3 次，共 $4 次）：$2'],
  ['@ is trying again: *', '$1 正在重试：$2'],
  ['@ shortened its history to make room.', '$1 压缩了历史记录以腾出空间。'],
  ["@'s context is *% full.", '$1 的上下文已用 $2%。'],
  ['Handed off to a fresh context (generation *).', '已交接到新的上下文（第 $1 代）。'],
  ['@ could not resume its conversation, so it starts afresh: *', '$1 无法恢复对话，将重新开始：$2'],
  [
    '@ could not resume its conversation, so it starts from a summary: *',
    '$1 无法恢复对话，将从摘要开始：$2',
  ],
  ["@ keeps its own sub-agents, within this turn's tier.", '$1 保留自带的子智能体，其权限不超出本轮次。'],
  ['@ has no effort levels for this model, so `*` is ignored.', '$1 的此模型没有思考强度可选，已忽略 $2。'],
  ["@'s question went unanswered: *", '$1 的提问未得到回答：$2'],
  ['@ went on calling tools after * rounds of results.', '$1 在收到 $2 轮结果后仍在调用工具。'],
  ['@ has reached a usage limit: *. @ takes over.', '$1 已达到用量上限：$2。由 $3 接手。'],
  ['@ has reached a usage limit. @ takes over.', '$1 已达到用量上限，由 $2 接手。'],
  ...Object.entries(FAULTS).flatMap(([english, chinese]): [string, string][] => [
    [`@ ${english}.`, `$1 ${chinese}。`],
    [`@ ${english}: *`, `$1 ${chinese}：$2`],
  ]),
];

const PATTERNS = FORMS.map(([english, chinese]) => {
  const source = english.replace(/[.()]/g, '\\$&').replaceAll('*', '(.+)').replaceAll('@', '([^:\\n]{1,40})');
  return [new RegExp(`^${source}$`, 's'), chinese] as const;
});

/** The daemon cuts a cause at 2,000 bytes, and a pattern with several gaps is slow on a long text. */
const LONGEST = 2500;

function inChinese(text: string): string {
  const known = text.length <= LONGEST && PATTERNS.find(([pattern]) => pattern.test(text));
  return known ? text.replace(...known) : (new Map(Object.entries(WHOLE)).get(text) ?? text);
}

export function Phrase({ text }: { text: string }): string {
  return usePreferences((all) => all.language) === 'zh' ? inChinese(text) : text;
}

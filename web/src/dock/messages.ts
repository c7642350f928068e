// The words of the dock.

import { defineMessages } from '../i18n/messages';

export const { useT, t } = defineMessages({
  dock: ['Terminal and live log', '终端与实时日志'],
  view: ['Show', '显示'],
  hide: ['Hide the panel', '隐藏面板'],
  terminals: ['Terminals', '终端列表'],
  new: ['New terminal', '新建终端'],
  close: ['Close {{name}}', '关闭 {{name}}'],
  closeThis: ['Close the terminal', '关闭终端'],
  input: ['Terminal input', '终端输入'],
  none: ['No terminal is open', '没有打开的终端'],
  ended: ['The program has ended.', '程序已结束。'],
  gone: [
    'This terminal is gone: the daemon was restarted, or it was closed elsewhere.',
    '此终端已不存在：后台服务已重启，或它已在别处关闭。',
  ],
  cut: ['Earlier output is no longer kept', '更早的输出已不再保留'],
  keys: ['Terminal keys', '终端按键'],
  left: ['Left', '左'],
  down: ['Down', '下'],
  up: ['Up', '上'],
  right: ['Right', '右'],
  palette: ['Commands', '命令面板'],
  follow: ['Follow', '跟随'],
  auto: ['Whatever is at work', '正在进行的工作'],
  step: ['Step', '步骤'],
  open: ['Open its page', '打开所在页面'],
  idle: ['Nothing is at work', '当前没有进行中的工作'],
  idleText: ['The output of a run or a chat shows here as it happens.', '运行或对话的输出会实时显示在这里。'],
  noOutput: ['No output yet', '还没有输出'],
});

// The few words about hosts that every page needs. `words.ts` has the rest, and loads with what shows them.

import { defineMessages } from '../i18n/messages';

export const { useT, t } = defineMessages({
  hosts: ['Hosts', '主机'],
  own: ['This machine', '本机'],
  add: ['Add a host', '添加主机'],
  switchTo: ['Switch to {{name}}', '切换到 {{name}}'],
  'route.direct': ['Direct', '直连'],
  'route.ssh': ['SSH', 'SSH'],
  'route.relay': ['Relay', '中继'],
  'rights.view': ['View only', '仅查看'],
  'rights.gates': ['Answer gates', '可处理关卡'],
  'rights.full': ['Full control', '完全控制'],
  'limit.view': ['This device may only view {{name}}.', '此设备只能查看 {{name}}。'],
  'limit.gates': [
    'This device may only view {{name}} and answer its gates.',
    '此设备只能查看 {{name}} 并处理其关卡。',
  ],
  limitHint: ['Its rights are set there, in Settings under Remote.', '可在该主机的“设置 → 远程”中更改权限。'],
});

// The words of the list of hosts, and of what goes wrong with one.

import { defineMessages } from '../i18n/messages';

export const { useT: useWords, t: words } = defineMessages({
  'status.connecting': ['Connecting…', '连接中…'],
  'status.open': ['Connected', '已连接'],
  'status.lost': ['Unreachable', '无法连接'],
  'status.signed-out': ['Signed out', '已退出登录'],
  'status.outdated': ['Incompatible version', '版本不兼容'],
  'status.revoked': ['Access revoked', '访问权限已撤销'],
  present: ['You are here', '当前主机'],
  waiting_one: ['{{count}} waits', '{{count}} 项待处理'],
  waiting_other: ['{{count}} wait', '{{count}} 项待处理'],
  actionsOf: ['Actions of {{name}}', '{{name}} 的操作'],
  manage: ['Manage', '管理'],
  pairDevice: ['Pair a device', '配对设备'],
  none: ['Add another machine to work on it from here.', '添加另一台机器，即可从这里在其上工作。'],

  addText: [
    'On the other machine, run “flowsmith pair” or open Remote in its Settings. Paste the code here.',
    '在另一台机器上运行“flowsmith pair”，或打开其“设置 → 远程”，然后把配对码粘贴到这里。',
  ],
  code: ['Pairing code', '配对码'],
  pair: ['Pair', '配对'],
  added: ['Paired with {{name}}', '已与 {{name}} 配对'],
  goThere: ['Switch to it', '切换过去'],
  renameTitle: ['Rename the host', '重命名主机'],
  name: ['Name', '名称'],
  setSsh: ['Set the SSH destination', '设置 SSH 目标'],
  ssh: ['SSH destination', 'SSH 目标'],
  sshText: [
    'Used when {{name}} cannot be reached directly. It needs a login by key, and may be a name from your SSH configuration. Leave it empty for the one that the host announces.',
    '无法直连 {{name}} 时使用。需要密钥登录，也可以填写 SSH 配置中的别名。留空则使用主机自己公布的目标。',
  ],
  removeTitle: ['Remove {{name}}?', '移除 {{name}}？'],
  removeText: [
    'Its work goes on. To reach it again you need a new code from it.',
    '该主机上的工作不受影响。再次连接需要它提供新的配对码。',
  ],
  removed: ['Removed {{name}}', '已移除 {{name}}'],
  stillListed: [
    'It could not be told, so it still lists this device. Revoke it there.',
    '未能通知该主机，它仍保留着此设备的记录。请在该主机上撤销。',
  ],

  lost: ['{{name}} cannot be reached. Trying again…', '无法连接 {{name}}，正在重试…'],
  lostText: [
    'It may be asleep, its daemon may have stopped, or this network may not reach it.',
    '它可能已休眠、后台服务已停止，或当前网络没有可用的线路。',
  ],
  offline: ['This phone has no network.', '此手机没有网络连接。'],
  revoked: ['{{name}} no longer lets this device in', '{{name}} 已不再允许此设备访问'],
  revokedText: [
    'This device was revoked there. To come back, pair again with a new code.',
    '此设备已在该主机上被撤销。如需恢复，请用新的配对码重新配对。',
  ],
  outdated: [
    '{{name}} runs a Flowsmith that this one cannot talk to',
    '{{name}} 上的 Flowsmith 与此处不兼容',
  ],
  outdatedText: [
    'The two speak different versions of the protocol. Update the older one and restart its daemon. The pairing is kept.',
    '两者的协议版本不同。请更新较旧的一方并重启其后台服务。配对关系会保留。',
  ],
  unknown: ['This host is no longer known', '已找不到这台主机'],
  unknownText: ['It has been removed from the hosts.', '它已从主机列表中移除。'],
  release: [
    '{{name}} runs Flowsmith {{theirs}}, and this machine {{ours}}.',
    '{{name}} 运行的是 Flowsmith {{theirs}}，本机是 {{ours}}。',
  ],
  releaseText: [
    'They work together, but what only one of them has will fail until you update the older.',
    '两者可以协同工作，但在更新较旧的一方之前，仅一方具备的功能无法使用。',
  ],
  pairAgain: ['Pair again', '重新配对'],
  back: ['Back to this machine', '返回本机'],
  elsewhere: ['On other hosts', '其他主机上'],
});

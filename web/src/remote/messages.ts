import { defineMessages } from '../i18n/messages';

export const { t, useT } = defineMessages({
  theHost: ['The host', '该主机'],
  newCode: [
    'Run “flowsmith pair” on the host, and pair with the new code.',
    '请在主机上运行“flowsmith pair”，并用新的配对码配对。',
  ],

  notACode: ['That is not a pairing code.', '这不是配对码。'],
  notACodeHint: [
    'A code begins with flowsmith://pair? and “flowsmith pair” shows one.',
    '配对码以 flowsmith://pair? 开头，运行“flowsmith pair”即可获得。',
  ],
  damaged: ['The code is cut short or damaged, at “{{part}}”.', '配对码不完整或已损坏，问题出在“{{part}}”。'],
  damagedHint: ['Copy all of it again.', '请重新完整复制。'],
  tooLong: ['A code has at most {{most}} characters.', '配对码最多 {{most}} 个字符。'],
  otherCode: ['The code is from another release of Flowsmith.', '该配对码来自另一个版本的 Flowsmith。'],
  update: ['Update Flowsmith on the host, and this app.', '请更新主机上的 Flowsmith 以及本应用。'],
  protocol: [
    '{{name}} runs Flowsmith {{version}} with protocol {{theirs}}, and this app has protocol {{ours}}.',
    '{{name}} 运行的是 Flowsmith {{version}}（协议 {{theirs}}），而本应用使用协议 {{ours}}。',
  ],

  used: ['This code has been used. Each pairs one device.', '该配对码已被使用，每个配对码只能配对一台设备。'],
  expired: ['This code has expired.', '该配对码已过期。'],
  unknownCode: ['{{name}} does not know this code.', '{{name}} 无法识别该配对码。'],
  unknown: ['{{name}} does not know this device.', '{{name}} 无法识别此设备。'],
  revoked: ['{{name}} has revoked this device.', '{{name}} 已撤销此设备。'],
  full: ['{{name}} has as many devices as it takes.', '{{name}} 的设备数量已达上限。'],
  fullHint: ['Revoke one there, and pair again.', '请先在主机上撤销一台设备，再重新配对。'],
  refused: ['{{name}} refused this device.', '{{name}} 拒绝了此设备。'],

  otherKey: [
    'Another host answers at {{place}}: its key is not that of {{name}}.',
    '{{place}} 上应答的是另一台主机：其密钥与 {{name}} 不符。',
  ],
  otherKeyHint: [
    'If Flowsmith was set up anew there, pair again.',
    '如果那里重新安装过 Flowsmith，请重新配对。',
  ],
  silent: ['Nothing answers at {{place}}.', '{{place}} 没有应答。'],
  silentHint: [
    'Check this device’s network, and that the host is awake.',
    '请检查此设备的网络，并确认主机未休眠。',
  ],
  absent: ['{{name}} is not on the relay.', '{{name}} 未连接到中继。'],
  absentHint: [
    'It may be asleep or offline, or have revoked this device.',
    '主机可能已休眠或离线，也可能已撤销此设备。',
  ],
  absentCode: [
    '{{name}} does not wait for this code on the relay: the code has been used, or the host is offline.',
    '{{name}} 未在中继上等待该配对码：配对码已被使用，或主机已离线。',
  ],
  relayRefused: ['The relay at {{place}} refused: {{why}}', '中继 {{place}} 拒绝了连接：{{why}}'],
  garbled: [
    'What came from {{place}} was changed on the way, so the link was ended.',
    '来自 {{place}} 的数据在途中被改动，连接已终止。',
  ],
  noRoute: ['{{name}} has no route that a browser can take.', '{{name}} 没有浏览器可用的连接方式。'],
  noRouteHint: ['Turn on its LAN or a relay, and pair again.', '请在主机上开启局域网或中继，然后重新配对。'],
  onlyPlain: [
    'This page came over HTTPS, so the browser lets it reach no ws:// address, and {{name}} has no other.',
    '本页面通过 HTTPS 加载，浏览器不允许其连接 ws:// 地址，而 {{name}} 没有其他地址。',
  ],
  onlyPlainHint: [
    'Give the host a wss:// relay, or open the app at the host’s own address.',
    '请为主机设置 wss:// 中继，或通过主机自己的地址打开本应用。',
  ],

  noStorage: ['This browser would not store the device’s key.', '此浏览器无法保存设备密钥。'],
  noStorageHint: [
    'Allow site data for this page, or free some.',
    '请允许本页面保存网站数据，或清理部分空间。',
  ],
  badName: ['A name has 1 to {{most}} characters.', '名称须为 1 至 {{most}} 个字符。'],
});

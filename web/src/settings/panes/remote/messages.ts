// The words of the Remote pane.

import { defineMessages } from '../../../i18n/messages';

export const { useT, t } = defineMessages({
  routes: ['Routes', '线路'],
  on: ['On', '已开启'],
  off: ['Off', '已关闭'],
  connected: ['Connected', '已连接'],
  notConnected: ['Not connected', '未连接'],
  lan: ['Local network', '局域网'],
  lanText: [
    'Listens on every network of this machine. Only paired devices get in.',
    '在本机的所有网络上监听。只有已配对的设备才能接入。',
  ],
  addresses: ['Announced addresses', '公布的地址'],
  addressesText: [
    'Given to devices in place of this machine’s own, such as a VPN’s name or a proxy’s URL. Separate them with commas.',
    '代替本机自身的地址告知设备，例如 VPN 中的名称或反向代理的 URL。多个地址用逗号分隔。',
  ],
  ssh: ['SSH tunnel', 'SSH 隧道'],
  sshText: [
    'Where another computer’s ssh finds this machine. Not for phones. Empty is off.',
    '另一台电脑用 ssh 连接本机时的目标。不适用于手机。留空即关闭。',
  ],
  port: ['Port', '端口'],
  portText: [
    'For the local network, and behind the tunnel. 0 picks a free one.',
    '用于局域网和隧道。填 0 则自动选择空闲端口。',
  ],
  badPort: ['A port is a number from 0 to 65535.', '端口应为 0 到 65535 之间的数字。'],
  relay: ['Relay', '中继'],
  relayText: [
    'For a device on another network. It cannot read what it carries, and is dialled only while a device is paired or a code waits. Empty is off.',
    '供其他网络中的设备使用。中继无法读取所转发的内容，且仅在有已配对设备或待用配对码时才会连接。留空即关闭。',
  ],
  name: ['Name', '名称'],
  nameText: ['What devices call this machine.', '设备上显示的本机名称。'],
  app: ['The phone app’s address', '手机应用的地址'],
  appText: [
    'Where the QR code sends a phone. Whoever serves the app can read its keys, so name only a server that you trust. Installing, push and the camera need HTTPS. Without an address, this machine serves the app on the local network, over plain HTTP.',
    '手机扫码后打开的地址。提供应用的一方能够读取其密钥，因此请只填写你信任的服务器。安装、推送和相机都需要 HTTPS。留空时，由本机通过普通 HTTP 在局域网内提供应用。',
  ],
  cutTitle: ['Change a route of the host that you are on?', '要更改当前所连主机的线路吗？'],
  cutText: [
    'If it is your only way there, you lose the host until someone at it turns a route on.',
    '如果这是你连接它的唯一线路，连接将会中断，直到有人在该主机上重新开启线路。',
  ],
  change: ['Change', '更改'],

  pairing: ['Pairing', '配对'],
  pair: ['Pair a device', '配对设备'],
  noRoute: ['Turn a route on first.', '请先开启一条线路。'],
  newRights: ['Rights of the new device', '新设备的权限'],
  'may.view': ['Reads chats, runs, changes and files.', '可查看对话、运行、改动和文件。'],
  'may.gates': [
    'Also answers gates, which lets agents act and merges work.',
    '还可处理关卡，包括允许智能体执行操作和合并改动。',
  ],
  'may.full': [
    'Does all that you can do here, including running any command.',
    '可执行你在此处能做的一切，包括运行任意命令。',
  ],
  showCode: ['Show a code', '显示配对码'],
  newCode: ['New code', '新的配对码'],
  qr: ['The pairing QR code', '配对二维码'],
  scan: ['On a phone, scan this with the camera, or open the link.', '在手机上用相机扫码，或打开此链接。'],
  scanInApp: [
    'On a phone, scan this from within the Flowsmith app. With the app’s address set above, the camera alone will do.',
    '在手机上，请用 Flowsmith 应用扫码。在上方填写应用地址后，直接用相机扫码即可。',
  ],
  paste: [
    'On a computer, paste the code into Add a host, in the status bar.',
    '在电脑上，把配对码粘贴到状态栏的“添加主机”中。',
  ],
  link: ['Pairing link', '配对链接'],
  code: ['Pairing code', '配对码'],
  copyOf: ['Copy: {{what}}', '复制{{what}}'],
  secret: ['It lets in the first who uses it, so keep it to yourself.', '最先使用它的人即可接入，请勿外传。'],
  expires: ['Expires in {{left}}.', '{{left}}后过期。'],
  expired: ['The code has expired. Make a new one.', '配对码已过期，请重新生成。'],
  endCode: ['End this code', '作废此配对码'],
  paired: ['{{name}} has paired. The code is spent.', '{{name}} 已完成配对，配对码已失效。'],

  devices: ['Devices', '设备'],
  noDevices: ['No device is paired', '还没有已配对的设备'],
  seen: ['Last seen {{when}}', '上次在线：{{when}}'],
  pairedAt: ['Paired {{when}}', '配对于 {{when}}'],
  rightsOf: ['Rights of {{name}}', '{{name}} 的权限'],
  actionsOf: ['Actions of {{name}}', '{{name}} 的操作'],
  renameDevice: ['Rename the device', '重命名设备'],
  lowerTitle: ['Take full control from {{name}}?', '要收回 {{name}} 的完全控制权限吗？'],
  lowerText: [
    'If that is the device that you are using, you cannot give it back from here.',
    '如果这正是你在用的设备，你将无法从这里恢复权限。',
  ],
  revoke: ['Revoke', '撤销'],
  revokeTitle: ['Revoke {{name}}?', '撤销 {{name}}？'],
  revokeText: [
    'It is cut off at once, and needs a new code to come back.',
    '该设备会立即断开，再次接入需要新的配对码。',
  ],
  otherWay: ['Work on another machine', '在另一台机器上工作'],
  otherWayText: [
    'That needs no route here: paste a code that the other machine shows.',
    '无需在此开启线路：粘贴另一台机器显示的配对码即可。',
  ],
});

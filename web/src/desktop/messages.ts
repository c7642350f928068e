// The words of the desktop app's pane and dialogs.

import { defineMessages } from '../i18n/messages';

export const { useT, t } = defineMessages({
  window: ['Window', '窗口'],
  shortcut: ['Global shortcut', '全局快捷键'],
  shortcutText: ['Shows or hides this window from any program.', '在任何程序中显示或隐藏此窗口。'],
  wayland: [
    'Wayland keeps these to itself. In your desktop’s keyboard settings, give keys to the command flowsmith-desktop.',
    'Wayland 不允许应用自行注册。请在桌面的键盘设置中为命令 flowsmith-desktop 指定快捷键。',
  ],
  choose: ['Choose keys', '设置按键'],
  change: ['Change', '更改'],
  press: ['Press the keys, or Esc', '请按下按键，或按 Esc 取消'],
  turnOff: ['Turn off', '关闭'],
  glass: ['Glass', '玻璃效果'],
  'glass.frosted': ['What is behind the window shows through, frosted.', '透出窗口后面的内容，带磨砂效果。'],
  'glass.clear': [
    'What is behind the window shows through. It is frosted only if your compositor blurs windows.',
    '透出窗口后面的内容。仅当你的合成器会模糊窗口时才有磨砂效果。',
  ],
  'glass.none': ['It needs a compositor, and none is running.', '需要窗口合成器，而当前没有运行。'],
  stay: ['Stay in the tray', '保留在托盘'],
  stayText: [
    'When you close the window, the count and the notifications go on. Otherwise the app quits. Runs go on either way.',
    '关闭窗口后继续显示计数和通知；否则应用会退出。两种情况下运行都不受影响。',
  ],
  noTray: [
    'There is no tray here, so closing the window quits the app.',
    '当前没有托盘，关闭窗口即退出应用。',
  ],
  app: ['App', '应用'],
  notifications: ['Notifications', '通知'],
  notificationsText: [
    'They show while this window lacks the focus. Choose which under General.',
    '仅在此窗口没有焦点时显示。可在“通用”中选择通知类型。',
  ],
  test: ['Send a test', '发送测试通知'],
  testBody: ['A click on a notification opens what it is about.', '点击通知即可打开相关内容。'],
  release: ['Version', '版本'],
  file: ['Where these are kept', '这些设置的保存位置'],
  pairTitle: ['Pair with “{{name}}”?', '与“{{name}}”配对？'],
  pairText: [
    'A link asks to add a host. Go on only if you have just made it with flowsmith pair: a link can give any name. This machine would connect to:',
    '有链接请求添加一台主机。请仅在这是你刚用 flowsmith pair 生成的链接时继续：链接中的名称可以随意填写。本机将连接到：',
  ],
  routes: ['Addresses', '地址'],
  damaged: [
    'This pairing link is damaged. Paste the code under “Add a host”.',
    '此配对链接已损坏。请在“添加主机”中粘贴配对码。',
  ],
});

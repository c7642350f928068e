// The words of the Bots pane. A platform's steps are one to a line.

import { defineMessages } from '../../../i18n/messages';

export const { useT } = defineMessages({
  telegram: ['Telegram', 'Telegram'],
  'telegram.needs': ['It takes a token from @BotFather.', '需要 @BotFather 提供的令牌。'],
  'telegram.steps': [
    'In Telegram, send /newbot to @BotFather and name the bot.\nPaste the token that it answers with.',
    '在 Telegram 中向 @BotFather 发送 /newbot，并为机器人命名。\n粘贴它回复的令牌。',
  ],
  'telegram.endpoint': ['Only for a Bot API server of your own.', '仅在使用自建 Bot API 服务器时填写。'],
  dingtalk: ['DingTalk', '钉钉'],
  'dingtalk.needs': [
    'It takes an internal app with a bot in Stream Mode.',
    '需要一个企业内部应用，其机器人使用 Stream 模式。',
  ],
  'dingtalk.steps': [
    'At open-dev.dingtalk.com, create an internal app.\nAdd a bot to it, have it receive messages in Stream Mode, and publish the app.\nCopy its Client ID and Client Secret from Credentials.',
    '在 open-dev.dingtalk.com 创建企业内部应用。\n为应用添加机器人，消息接收模式选择 Stream 模式，然后发布应用。\n在“凭证与基础信息”中复制 Client ID 和 Client Secret。',
  ],
  'dingtalk.endpoint': ['Only for a gateway in front of DingTalk.', '仅在通过网关访问钉钉时填写。'],
  feishu: ['Feishu', '飞书'],
  'feishu.needs': [
    'It takes a custom app with a bot, on Feishu or Lark.',
    '需要飞书或 Lark 上带机器人的自建应用。',
  ],
  'feishu.steps': [
    'At open.feishu.cn, create a custom app, add a bot, and let it read and send messages.\nCopy its App ID and App Secret here, and connect.\nThen choose the long connection for events and for callbacks, add im.message.receive_v1 and card.action.trigger, and publish the app.',
    '在 open.feishu.cn 创建自建应用，添加机器人，并开通收发消息的权限。\n把 App ID 和 App Secret 复制到这里并连接。\n然后为事件和回调选择长连接方式，添加 im.message.receive_v1 和 card.action.trigger，再发布应用。',
  ],
  'feishu.endpoint': [
    'For Lark, https://open.larksuite.com.',
    '使用 Lark 时填写 https://open.larksuite.com。',
  ],

  readable: [
    'A chat is not end-to-end encrypted: the platform can read what the bot is told and what it says.',
    '聊天内容没有端到端加密：平台可以读取机器人收发的内容。',
  ],
  none: ['No bot', '尚无机器人'],
  add: ['Add', '添加'],
  addTitle: ['Add a {{platform}} bot', '添加机器人：{{platform}}'],
  secretText: ['It is tried first, and never shown again.', '会先验证，保存后不再显示。'],
  endpoint: ['Address (optional)', '地址（可选）'],
  connect: ['Connect', '连接'],
  connected: ['Connected', '已连接'],
  connecting: ['Connecting…', '连接中…'],
  notConnected: ['Not connected', '未连接'],
  remove: ['Remove {{name}}', '移除 {{name}}'],
  removeTitle: ['Remove {{name}}?', '移除 {{name}}？'],
  removeText: [
    'Its secret is deleted here, and everyone is unbound. The bot itself stays on the platform.',
    '将删除此处保存的密钥并解绑所有人。平台上的机器人本身不受影响。',
  ],
  bind: ['Bind a person', '绑定成员'],
  bindText: ['The bot obeys only people who have sent it a code.', '机器人只听从向它发送过绑定码的人。'],
  rights: ['Rights of the person', '该成员的权限'],
  showCode: ['Show a code', '显示绑定码'],
  message: ['Message for the bot', '发给机器人的消息'],
  send: [
    'Send this to the bot in a private chat, before {{when}}. It binds one person.',
    '请在 {{when}} 之前私聊发送给机器人。只能绑定一个人。',
  ],
  expired: ['The code has expired. Make a new one.', '绑定码已过期，请重新生成。'],
  'level.essential': ['Told of gates and endings', '推送关卡和结果'],
  'level.stages': ['Also told of stages', '同时推送阶段进展'],
  'level.verbose': ['Told of everything', '推送全部动态'],
  boundAt: ['Bound {{when}}', '绑定于 {{when}}'],
  unbind: ['Unbind', '解绑'],
  unbindTitle: ['Unbind {{name}}?', '解绑 {{name}}？'],
  unbindText: [
    'The bot stops obeying and telling them, until they send it a new code.',
    '机器人将不再听从此人或向其推送，直到对方发送新的绑定码。',
  ],
});

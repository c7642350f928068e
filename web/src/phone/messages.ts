import { defineMessages } from '../i18n/messages';

export const { useT, t } = defineMessages({
  gates: ['Gates', '关卡'],
  more: ['More', '更多'],
  back: ['Back', '返回'],
  gate: ['Gate {{id}}', '关卡 {{id}}'],
  answered: ['This gate is no longer open', '此关卡已不再等待处理'],
  allGates: ['See what waits', '查看待处理事项'],
  unpaired: ['This phone is no longer paired with that host', '此手机已不再与该主机配对'],
  unpairedText: [
    'To stop its notifications, revoke this phone there, or turn them off and on again here.',
    '如需停止接收其通知，请在该主机上撤销此手机，或在此处关闭再重新开启通知。',
  ],
  thisPhone: ['This phone', '此手机'],
  app: ['App settings', '应用设置'],
  pushIsOn: ['Notifications are on', '通知已开启'],
  pushIsOff: ['Notifications are off', '通知已关闭'],
  libraryText: ['Workflows, stages and hooks', '工作流、阶段和钩子'],
  hostSettings: ['Host settings', '主机设置'],
  hostSettingsText: ['Agents, models, skills and devices', '智能体、模型、技能和设备'],

  welcome: ['Answer a gate from anywhere', '随时随地处理关卡'],
  pitch: [
    'Pair this phone with the machine that your agents run on. It needs no account, and the link is encrypted end to end.',
    '将此手机与运行智能体的机器配对。无需账号，连接端到端加密。',
  ],
  getCode: [
    'To get a code, run “flowsmith pair” on that machine, or open Remote in its Settings.',
    '在那台机器上运行“flowsmith pair”，或打开其“设置 → 远程”，即可获得配对码。',
  ],
  scan: ['Scan a QR code', '扫描二维码'],
  photo: ['Use a photo of the code', '从照片识别二维码'],
  paste: ['Paste a code', '粘贴配对码'],
  camera: ['The camera’s view', '相机画面'],
  aim: ['Point the camera at the code on the host’s screen.', '请将相机对准主机屏幕上的二维码。'],
  foreign: ['That QR code is not one of Flowsmith’s.', '这不是 Flowsmith 的配对二维码。'],
  'camera.denied': [
    'The camera is blocked for this site. Allow it in the browser’s settings, or use a photo.',
    '此网站的相机权限已被阻止。请在浏览器设置中允许，或改用照片。',
  ],
  'camera.absent': [
    'No camera could be opened. Use a photo, or paste the code.',
    '无法打开相机。请改用照片，或粘贴配对码。',
  ],
  noCode: ['No QR code was found in that picture', '图片中没有找到二维码'],
  noCodeText: ['Take it straight on, with the whole code in view.', '请正对二维码拍摄，并确保其完整入镜。'],
  cannotPair: ['This code cannot be used', '无法使用此配对码'],
  pairWith: ['Pair with {{name}}?', '与 {{name}} 配对？'],
  pairText: [
    'Pair only if you asked for this code yourself. That machine gets all that you type and attach while you are on it.',
    '请仅在此配对码由你本人生成时配对。使用该主机期间，你输入和附加的所有内容都会发送给它。',
  ],
  addresses: ['Address', '地址'],
  relay: ['Relay', '中继'],
  key: ['Key', '公钥'],
  namesake: [
    'You already have a host of this name, and this is another machine.',
    '你已有一台同名主机，而这是另一台机器。',
  ],
  installFirst: [
    'The Home Screen app does not share Safari’s pairings. If you want it, add it first and scan the code there.',
    '主屏幕应用与 Safari 不共享配对。如需使用，请先添加到主屏幕，再在应用内扫码。',
  ],

  insecure: ['This page is on plain HTTP', '此页面使用的是普通 HTTP'],
  insecureText: [
    'The browser allows no installing, notifications or live camera here. The rest works, and the link is still encrypted.',
    '浏览器在此不允许安装、通知和实时相机。其余功能可正常使用，连接仍然加密。',
  ],
  insecureCure: [
    'For those, open the app over HTTPS and pair there: from a relay started with --app, or from a static host that has the files of “flowsmith app export”.',
    '如需这些功能，请通过 HTTPS 打开应用并在那里配对：可使用以 --app 启动的中继，或存放“flowsmith app export”所导出文件的静态站点。',
  ],
  needsHttps: ['This needs HTTPS.', '此功能需要 HTTPS。'],

  notifications: ['Notifications', '通知'],
  push: ['Notify me', '通知我'],
  'push.about': [
    'From every host, while the app is out of view. The push service cannot read them.',
    '应用不在前台时，接收所有主机的通知。推送服务无法读取其内容。',
  ],
  'push.uninstalled': [
    'On an iPhone or iPad, add the app to the Home Screen first.',
    '在 iPhone 或 iPad 上，请先将应用添加到主屏幕。',
  ],
  'push.absent': ['This browser has no Web Push.', '此浏览器不支持 Web 推送。'],
  'push.denied': [
    'Notifications are not allowed for this site. Allow them in the browser’s settings.',
    '此网站的通知未获允许。请在浏览器设置中允许。',
  ],
  'push.failed': [
    'This browser could not sign up with its push service ({{why}}).',
    '此浏览器未能在其推送服务注册（{{why}}）。',
  ],
  'push.silent': ['no answer', '没有应答'],
  'push.failedHint': [
    'A private window has no push, and Chrome needs to reach Google’s services. A chat bot can tell you of gates instead.',
    '无痕窗口不支持推送，且 Chrome 需要能连接 Google 服务。也可以改用聊天机器人接收关卡通知。',
  ],
  'push.gates': ['When a gate opens', '有关卡等待处理时'],
  'push.completions': ['When a run or a turn ends', '运行或一轮对话结束时'],
  test: ['Send a test', '发送测试'],
  sent: ['The push service took it', '推送服务已接收'],
  toldLater: ['It is told when it is next reached.', '下次连接时会告知该主机。'],

  installation: ['Installation', '安装'],
  homeScreen: ['On the Home Screen', '添加到主屏幕'],
  install: ['Install', '安装'],
  installed: ['Installed', '已安装'],
  'install.apple': ['Tap Share, then Add to Home Screen.', '轻点“共享”，然后选择“添加到主屏幕”。'],
  'install.menu': ['Choose Install in the browser’s menu.', '请在浏览器菜单中选择“安装”。'],
  updateReady: ['A new version of the app is ready', '应用有新版本可用'],
  update: ['Update', '更新'],
  noWorker: ['The app cannot open offline', '应用无法离线打开'],
  servedBy: ['Served by {{host}}', '由 {{host}} 提供'],
  servedByText: [
    'Whoever controls that address can read this app’s keys, and act as this phone.',
    '控制该地址的人可以读取此应用的密钥，并以此手机的身份操作。',
  ],
});

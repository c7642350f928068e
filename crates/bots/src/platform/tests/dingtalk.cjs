// A bot on DingTalk's own SDK, which receives and acknowledges. It has no call that sends.
const { DWClient, GATEWAY_URL, TOPIC_ROBOT } = require('dingtalk-stream');
const axios = require('axios');

const [url, clientId, clientSecret] = process.argv.slice(2);
process.stdin.on('end', () => process.exit()).resume();

// The SDK's gateway is a constant.
axios.interceptors.request.use((request) =>
  request.url === GATEWAY_URL ? { ...request, url: url + new URL(GATEWAY_URL).pathname } : request,
);

const client = new DWClient({ clientId, clientSecret });
client.registerCallbackListener(TOPIC_ROBOT, async ({ headers, data }) => {
  client.socketCallBackResponse(headers.messageId, null);
  const { sessionWebhook, senderStaffId, text } = JSON.parse(data);
  const post = async (body) => (await axios.post(sessionWebhook, body)).data;
  const say = (content) => post({ msgtype: 'text', text: { content } });
  if (text.content === 'too long') return say(`refused: ${(await say('x'.repeat(20_001))).errcode}`);
  await say(`${senderStaffId} said ${text.content}`);
  const btns = [{ title: 'Approve', actionURL: 'dtmd://dingtalkclient/sendMessage?content=approve%20g1' }];
  await post({ msgtype: 'actionCard', actionCard: { title: 'Gate', text: 'Gate', btns } });
});
client.connect();

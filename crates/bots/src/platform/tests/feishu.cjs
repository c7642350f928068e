// A bot on Feishu's own SDK.
const lark = require('@larksuiteoapi/node-sdk');

const [domain, appId, appSecret] = process.argv.slice(2);
process.stdin.on('end', () => process.exit()).resume();

const options = { domain, appId, appSecret, loggerLevel: lark.LoggerLevel.warn };
const client = new lark.Client(options);

async function send(chat, type, content) {
  await client.im.message.create({
    params: { receive_id_type: 'chat_id' },
    data: { receive_id: chat, msg_type: type, content: JSON.stringify(content) },
  });
}

function card(text) {
  const plain = (content) => ({ tag: 'plain_text', content });
  const behaviors = [{ type: 'callback', value: { says: 'approve g1' } }];
  const elements = [
    { tag: 'div', text: plain(text) },
    { tag: 'button', text: plain('Approve'), behaviors },
  ];
  return { schema: '2.0', body: { elements } };
}

const eventDispatcher = new lark.EventDispatcher(options).register({
  'im.message.receive_v1': async (event) => {
    const botIdentity = { openId: 'ou_bot', name: 'Flowsmith' };
    const { chatId, chatType, senderId, content, mentionedBot } = await lark.normalize(event, { botIdentity });
    if (content === 'too long') {
      await send(chatId, 'interactive', card('x'.repeat(30_001))).catch((error) =>
        send(chatId, 'text', { text: `refused: ${error.response.data.code}` }),
      );
    } else if (chatType === 'p2p' || mentionedBot) {
      await send(chatId, 'interactive', card(`${senderId} said ${content}`));
    }
  },
  'card.action.trigger': async (event) => {
    const { chatId, operator, action } = lark.normalizeCardAction(event);
    await send(chatId, 'text', { text: `${operator.openId} clicked ${action.value.says}` });
  },
});
new lark.WSClient(options).start({ eventDispatcher });

// A bot on grammY, since Telegram publishes no SDK.
const { Bot, InlineKeyboard } = require('grammy');

const [apiRoot, , token] = process.argv.slice(2);
process.stdin.on('end', () => process.exit()).resume();

const bot = new Bot(token, { client: { apiRoot } });
bot.command('status', (it) => it.reply(`${it.from.id} asked for /status`));
bot.hears('too long', (it) =>
  it.reply('x'.repeat(4097)).catch((error) => it.reply(`refused: ${error.description}`)),
);
bot.chatType('private').on('message:text', (it) =>
  it.reply(`${it.from.id} said ${it.message.text}`, {
    reply_markup: new InlineKeyboard().text('Approve', 'approve g1'),
  }),
);
bot.on('callback_query:data', async (it) => {
  await it.answerCallbackQuery();
  await it.reply(`${it.from.id} clicked ${it.callbackQuery.data}`);
});
bot.start();

// Pi has no permission prompts and no flag for an MCP server. This adds both for one process.
export default function (pi) {
  const { asks, server } = JSON.parse(process.env.FLOWSMITH_PI);
  if (server) pi.registerMcpServer('flowsmith', server);
  pi.on('tool_call', async ({ toolName, toolCallId, input }, context) => {
    if (!asks.includes(toolName)) return;
    const call = JSON.stringify({ toolName, toolCallId, args: input });
    const answer = await context.ui.input('flowsmith', call, { signal: context.signal });
    if (answer !== 'allow') return { block: true, reason: answer?.replace(/^deny /, '') ?? 'Stopped.' };
  });
}

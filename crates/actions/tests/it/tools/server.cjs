// An MCP server on the official SDK: on its standard streams, or with `http` on a port that it prints.
const sdk = (path) => require(`@modelcontextprotocol/sdk/${path}.js`);
const { Server } = sdk("server/index");
const { ListToolsRequestSchema, CallToolRequestSchema, McpError } = sdk("types");

const text = (text) => ({ type: "text", text });
const tools = {
  add: ({ a, b }) => ({ content: [text(`${a + b}`)], structuredContent: { theSum: a + b } }),
  about: () => ({
    content: [text("Here:"), { type: "image", data: "AA==", mimeType: "image/png" }],
    structuredContent: { args: process.argv.slice(2), token: process.env.TOKEN, folder: process.cwd() },
  }),
  refuse: () => ({ content: [text("no such ticket")], structuredContent: { id: 7 }, isError: true }),
  die: () => (console.error("out of cheese"), process.exit(3)),
  flood: () => ({ content: [text("x".repeat(5 << 20))] }),
};

function server() {
  const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
  const all = Object.keys(tools).map((name) => ({ name, description: `It does ${name}`, inputSchema: { type: "object" } }));
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const from = Number(params?.cursor ?? 0);
    return { tools: all.slice(from, from + 2), nextCursor: from + 2 < all.length ? `${from + 2}` : undefined };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    if (!tools[params.name]) throw new McpError(-32602, `Unknown tool ${params.name}`);
    return tools[params.name](params.arguments);
  });
  return server;
}

if (process.argv[2] === "http") {
  const { StreamableHTTPServerTransport } = sdk("server/streamableHttp");
  const sessions = new Map();
  const web = require("http").createServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer t1") return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      const onsessioninitialized = (id) => sessions.set(id, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => `s${sessions.size}`, onsessioninitialized });
      await server().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  web.listen(0, "127.0.0.1", () => console.log(web.address().port));
} else {
  console.log("A banner, which is no message");
  server().connect(new (sdk("server/stdio").StdioServerTransport)());
}

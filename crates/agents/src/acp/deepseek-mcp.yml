- insert:
    - id: flowsmith-mcp
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: flowsmith
        transport: streamable-http
        url: !!js process.env.FLOWSMITH_MCP_URL
        headers:
          Authorization: !!js process.env.FLOWSMITH_MCP_BEARER
        toolCallTimeoutMs: !!js Number(process.env.FLOWSMITH_MCP_LIMIT)

// One request to a daemon, on a connection of its own, so that no watch or restart is left to handle.

interface Reply {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

export function request(url: string, token: string, method: string, params: unknown): Promise<unknown> {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/rpc`);
  const send = (id: number, method: string, params: unknown) => {
    socket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
  };
  return new Promise((resolve, reject) => {
    socket.onopen = () => {
      send(1, 'hello', { token, protocol: 1 });
      send(2, method, params);
    };
    socket.onmessage = (event) => {
      const { id, result, error } = JSON.parse(String(event.data)) as Reply;
      if (error) reject(new Error(`${method}: ${error.message}`, { cause: error }));
      else if (id === 2) resolve(result);
    };
    socket.onerror = socket.onclose = () => {
      reject(new Error(`${method}: the connection to the daemon was lost`));
    };
  }).finally(() => {
    socket.close();
  });
}

// What rooms and the lobby both do with a socket, which the other end may have closed at any moment.

import { Close, type FromRelay } from './frames';

export function send(socket: WebSocket, frame: string | ArrayBuffer): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(frame);
}

export function tell(socket: WebSocket, frame: FromRelay): void {
  send(socket, JSON.stringify(frame));
}

export function close(socket: WebSocket, code: number, reason: string): void {
  try {
    socket.close(code, reason);
  } catch {
    // It is closed already.
  }
}

/** The runtime reports a frame over its 32 MiB as an error, with the code only in the text, and leaves the socket open. */
export function closeFor(error: unknown): [code: number, reason: string] {
  return /\b1009\b/.test(String(error))
    ? [Close.tooBig, 'frame too big']
    : [Close.failed, 'connection failed'];
}

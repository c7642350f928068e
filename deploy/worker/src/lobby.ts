// Serves a peer whose address names no room. A socket cannot be handed to a Durable Object once it is open, so the
// Worker reads the join, dials the room, and stays between the two. The room still hibernates.

import type { Env, Limits } from './env';
import { Close, parseJoin } from './frames';
import { close, closeFor, send } from './socket';

type Frame = string | ArrayBuffer;

export function dialRoom(env: Env, room: string): Promise<Response> {
  const url = `https://room/?${new URLSearchParams({ room }).toString()}`;
  return env.ROOMS.getByName(room).fetch(url, { headers: { upgrade: 'websocket' } });
}

export function lobby(env: Env, limits: Limits): Response {
  const { 0: theirs, 1: peer } = new WebSocketPair();
  let room: WebSocket | undefined;
  let isOver = false;
  /** What came while the room was dialled. */
  const early: Frame[] = [];
  let earlyLength = 0;

  const timer = setTimeout(() => end(Close.noJoin, 'no join'), limits.RELAY_JOIN_TIMEOUT);
  function end(code: number, reason: string) {
    isOver = true;
    clearTimeout(timer);
    close(peer, code, reason);
    if (room) close(room, 1000, '');
  }

  function pass(reader: WebSocket, frame: Frame) {
    if (reader.bufferedAmount > limits.RELAY_QUEUE) end(Close.overloaded, 'reads too slowly');
    else send(reader, frame);
  }

  async function enter(name: string) {
    const { webSocket } = await dialRoom(env, name);
    if (!webSocket) return end(Close.overloaded, 'the room is busy');
    // 1005 and 1006 say that no code came, and cannot be sent.
    const passClose = ({ code, reason }: CloseEvent) =>
      end(code === 1005 || code === 1006 ? Close.goingAway : code, reason);
    listen(webSocket, (frame) => pass(peer, frame), passClose);
    room = webSocket;
    for (const frame of early.splice(0)) send(room, frame);
    if (isOver) close(room, 1000, '');
  }

  function fromPeer(frame: Frame) {
    if (isOver) return;
    if (room) return pass(room, frame);
    if (earlyLength > limits.RELAY_QUEUE) return end(Close.overloaded, 'too fast');
    earlyLength += 1 + (typeof frame === 'string' ? frame.length : frame.byteLength);
    if (early.push(frame) > 1) return;
    clearTimeout(timer);
    const join = parseJoin(frame);
    if (join) enter(join.room).catch((error: unknown) => end(...closeFor(error)));
    else end(Close.badFrame, 'bad join');
  }

  function listen(socket: WebSocket, onFrame: (frame: Frame) => void, onClose: (event: CloseEvent) => void) {
    socket.binaryType = 'arraybuffer';
    socket.accept();
    socket.addEventListener('message', ({ data }) => onFrame(data as Frame));
    socket.addEventListener('close', onClose);
    socket.addEventListener('error', ({ message }) => end(...closeFor(message)));
  }

  listen(peer, fromPeer, () => end(1000, ''));
  return new Response(null, { status: 101, webSocket: theirs });
}

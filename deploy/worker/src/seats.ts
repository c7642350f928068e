// Who is in a room. All of it is in the sockets' attachments, so it is as true after hibernation as before.

interface Arriving {
  is: 'arriving';
  room: string;
  /** Whether the relay had space for the room when this socket came. */
  isAdmitted: boolean;
}

interface Host {
  is: 'host';
  lastCid: number;
}

interface Client {
  is: 'client';
  /** Every member has it, so no cid is used again while anyone who saw it remains. */
  lastCid: number;
  cid: string;
  heardAt: number;
}

/** A contender waits to hear whether the host is alive. A socket that is gone is listed until its close is answered. */
export type Seat = Arriving | Host | Client | { is: 'contender' | 'gone' };

/** It needs no version: a deployment closes every socket. */
export function seatOf(socket: WebSocket): Seat {
  return socket.deserializeAttachment() as Seat;
}

export function seat(socket: WebSocket, taken: Seat): void {
  socket.serializeAttachment(taken);
}

export interface Member extends Client {
  socket: WebSocket;
}

/** The room at one moment. */
export class Seats {
  readonly host: WebSocket | undefined;
  /** The oldest first. */
  readonly clients: Member[] = [];
  readonly outside: number = 0;
  readonly lastCid: number = 0;

  constructor(sockets: WebSocket[]) {
    for (const socket of sockets) {
      const taken = seatOf(socket);
      if (taken.is === 'host') this.host = socket;
      else if (taken.is === 'client') this.clients.push({ ...taken, socket });
      else if (taken.is !== 'gone') this.outside += 1;
      if ('lastCid' in taken) this.lastCid = Math.max(this.lastCid, taken.lastCid);
    }
    this.clients.sort((one, other) => Number(one.cid) - Number(other.cid));
  }

  get size(): number {
    return this.clients.length + (this.host ? 1 : 0);
  }

  takeCid(): number {
    const lastCid = this.lastCid + 1;
    if (this.host) seat(this.host, { is: 'host', lastCid });
    for (const { socket, ...client } of this.clients) seat(socket, { ...client, lastCid });
    return lastCid;
  }
}

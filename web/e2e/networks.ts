// Three network namespaces in a user namespace of their own, so that making them needs no privilege.
//
//   host 10.1.0.2 ── 10.1.0.1 relay 10.2.0.1 ── 10.2.0.2 client
//
// Both ends know the relay as 10.9.0.1, and have no other route. `joinLan` adds a wire between the ends.

import { type ChildProcessWithoutNullStreams, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import { promisify } from 'node:util';

export type Place = 'host' | 'relay' | 'client';

export const RELAY = '10.9.0.1';
/** The host's addresses: towards the relay, and on the LAN. */
export const HOST = { outer: '10.1.0.2', lan: '10.3.0.1' };
const CLIENT = '10.2.0.2';
/** A hardware address that no interface has. */
const NOBODY = '02:00:00:00:00:01';

const PATH = '/usr/sbin:/usr/bin:/sbin:/bin';
/** Keeps a namespace until its input ends, so that it goes even when the test is killed. */
const HOLD = ['sh', '-c', 'ip link set lo up && echo && read -r _'];

export class Networks {
  readonly #holders = new Map<Place, ChildProcessWithoutNullStreams>();

  static async make(): Promise<Networks> {
    const made = new Networks();
    await made.#hold('relay', ['unshare', '--map-root-user', '--net']);
    await made.sh('relay', `ip address add ${RELAY}/32 dev lo`);
    for (const [place, net] of [
      ['host', '10.1.0'],
      ['client', '10.2.0'],
    ] as const) {
      await made.#hold(place, [...made.enter('relay'), 'unshare', '--net']);
      await made.#wire('relay', place, net);
      await made.sh(place, `ip route add ${RELAY} via ${net}.1`);
    }
    return made;
  }

  /** The words before a command that is to run in `place`. */
  enter(place: Place): string[] {
    return ['/usr/bin/nsenter', '--preserve-credentials', '--user', '--net', '--target', this.#pid(place)];
  }

  spawn(place: Place, command: string[], env: Record<string, string>): ChildProcessWithoutNullStreams {
    const [program = '', ...words] = this.enter(place);
    return spawn(program, [...words, '/usr/bin/setpriv', '--pdeathsig', 'KILL', ...command], { env });
  }

  async sh(place: Place, script: string): Promise<string> {
    const [program = '', ...words] = this.enter(place);
    return (await promisify(execFile)(program, [...words, 'sh', '-ec', script], { env: { PATH } })).stdout;
  }

  /** Lets the test reach a loopback port of `place`, at the same port of its own loopback. */
  async reach(place: Place, port: number): Promise<Server> {
    const pipe = `exec 3<>/dev/tcp/127.0.0.1/${String(port)}; cat <&3 & cat >&3; kill $!`;
    const server = createServer((socket) => {
      const child = this.spawn(place, ['bash', '--norc', '-c', pipe], { PATH });
      socket.pipe(child.stdin).on('error', () => socket.destroy());
      child.stdout.pipe(socket).on('error', () => child.stdin.end());
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return server;
  }

  /** The client hears nothing more from the relay, and no error. What it sends may still arrive. */
  async cut(): Promise<void> {
    await this.sh('relay', `ip neighbour replace ${CLIENT} dev to-client lladdr ${NOBODY}`);
  }

  async mend(): Promise<void> {
    await this.sh('relay', `ip neighbour delete ${CLIENT} dev to-client`);
  }

  async joinLan(): Promise<void> {
    await this.#wire('host', 'client', '10.3.0');
  }

  async leaveLan(): Promise<void> {
    await this.sh('host', 'ip link delete to-client');
  }

  end(): void {
    for (const holder of this.#holders.values()) holder.stdin.end();
  }

  #pid(place: Place): string {
    return String(this.#holders.get(place)?.pid);
  }

  async #hold(place: Place, [program = '', ...words]: string[]): Promise<void> {
    const holder = spawn(program, [...words, ...HOLD], { env: { PATH } });
    this.#holders.set(place, holder);
    const [said] = (await Promise.race([once(holder.stdout, 'data'), once(holder.stderr, 'data')])) as [
      Buffer,
    ];
    if (String(said).trim()) throw new Error(`No network namespace could be made: ${String(said)}`);
  }

  /** With no IPv6 address, whose late arrival a browser would take for a change of network. */
  async #wire(one: Place, other: Place, net: string): Promise<void> {
    const up = (name: string, address: string) =>
      `ip link set ${name} addrgenmode none || :; ip address add ${address}/24 dev ${name}; ip link set ${name} up`;
    await this.sh(one, `ip link add to-${other} type veth peer name to-${one} netns ${this.#pid(other)}`);
    await this.sh(one, up(`to-${other}`, `${net}.1`));
    await this.sh(other, up(`to-${one}`, `${net}.2`));
  }
}

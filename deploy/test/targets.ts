// The ways to run the relay. Each uses the shipped configuration, with only its ports, paths and limits replaced.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { DEPLOY, eventually, FLOWSMITH, PAGES, type Program, Scratch, type Variables } from './programs';
import { type Place, Relay } from './relay';

export type Target = (scratch: Scratch, variables: Variables) => Promise<Place>;

const require = createRequire(import.meta.url);

/** No test meets these limits unless it sets them. */
const PATIENT = { RELAY_JOIN_TIMEOUT: '100s', RELAY_CONTEST_TIMEOUT: '100s', RELAY_SILENCE: '100s' };

export async function start(
  target: Target,
  variables: Variables = {},
  scratch = ownScratch(),
): Promise<Relay> {
  return new Relay(scratch, await target(scratch, { ...PATIENT, ...variables }));
}

/** Ends with the current test. */
export function ownScratch(): Scratch {
  const scratch = new Scratch();
  onTestFinished(() => scratch.end());
  return scratch;
}

export function rust(...flags: string[]): Target {
  return async (scratch, variables) => {
    // Peers dial from other loopback addresses, which must not count as proxies.
    const env = { ...PAGES, PORT: '0', RELAY_TRUSTED_PROXIES: '127.0.0.1', ...variables };
    const relay = scratch.start(FLOWSMITH, ['relay', ...flags], env);
    const url = await relay.firstLine();
    return { url, programs: [relay], namesRoom: true, from: (localAddress) => ({ localAddress }) };
  };
}

interface Wrangler {
  main: string;
  compatibility_flags: string[];
  ratelimits: [{ simple: { limit: number } }];
}

export function wrangler(name: string): Wrangler {
  const text = readFileSync(join(DEPLOY, 'worker', name), 'utf8');
  return JSON.parse(text.replace(/^\s*\/\/.*/gm, '').replace(/,(?=\s*[\]}])/g, '')) as Wrangler;
}

export function worker({ file = 'wrangler.jsonc', namesRoom = true, isEvictable = false } = {}): Target {
  return async (scratch, { RELAY_ADDRESS_JOINS, ...vars }) => {
    const config = { ...wrangler(file), vars };
    config.main = join(DEPLOY, 'worker', isEvictable ? 'test/evictable.ts' : config.main);
    if (isEvictable) config.compatibility_flags.push('unsafe_module');
    if (RELAY_ADDRESS_JOINS) config.ratelimits[0].simple.limit = Number(RELAY_ADDRESS_JOINS);
    writeFileSync(join(scratch.folder, 'wrangler.json'), JSON.stringify(config));
    const workerd = scratch.start(
      (require('workerd') as { default: string }).default,
      ['serve', 'wrangler.json', '--experimental', '--socket-addr', 'http=127.0.0.1:0', '--control-fd', '1'],
      { WORKERD_ESBUILD: require.resolve(`@esbuild/${process.platform}-${process.arch}/bin/esbuild`) },
    );
    const { port } = JSON.parse(await workerd.firstLine()) as { port: number };
    const from = (address: string) => ({ headers: { 'cf-connecting-ip': address } });
    return { url: `ws://127.0.0.1:${port}`, programs: [workerd], namesRoom, from };
  };
}

function shipped(name: string, replacements: Variables): string {
  return Object.entries(replacements).reduce(
    (text, [old, replacement]) => {
      if (!text.includes(old)) throw new Error(`${name} no longer has "${old}"`);
      return text.replaceAll(old, replacement);
    },
    readFileSync(join(DEPLOY, name), 'utf8'),
  );
}

const CERTIFICATES = `
new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
$new -subj /CN=authority -keyout ca.key -out ca.pem
$new -subj /CN=relay -keyout privkey.pem -out fullchain.pem -CA ca.pem -CAkey ca.key \
  -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1`;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function behind(startProxy: (scratch: Scratch, port: number, upstream: string) => Program): Target {
  return async (scratch, variables) => {
    const relay = await rust()(scratch, variables);
    execFileSync('sh', ['-ec', CERTIFICATES], { cwd: scratch.folder, stdio: 'pipe' });
    // Another program may take the port between our choice and the proxy's.
    for (let tries = 1; ; tries++) {
      const port = await freePort();
      const proxy = startProxy(scratch, port, new URL(relay.url).host);
      const place = {
        ...relay,
        url: `wss://127.0.0.1:${port}`,
        programs: [...relay.programs, proxy],
        authority: join(scratch.folder, 'ca.pem'),
      };
      await eventually(async () => proxy.hasEnded() || (await new Relay(scratch, place).get('/healthz')));
      if (!proxy.hasEnded()) return place;
      if (tries === 3)
        throw new Error(`the proxy did not start; tools/setup installs nginx. ${proxy.output()}`);
    }
  };
}

const nginx = behind((scratch, port, upstream) => {
  const site = shipped('nginx.conf', {
    'listen 443 ssl;': `listen 127.0.0.1:${port} ssl;`,
    'listen [::]:443 ssl;': '',
    '/etc/letsencrypt/live/relay.example.com': scratch.folder,
    '127.0.0.1:8787': upstream,
  });
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  // As in a distribution's main file, both logs are on.
  const main = `daemon off; pid pid; error_log stderr info; events {}
    http { access_log access.log; ${folders.join(' ')} ${site} }`;
  writeFileSync(join(scratch.folder, 'nginx.conf'), main);
  const args = ['-p', scratch.folder, '-c', 'nginx.conf', '-e', 'stderr'];
  return scratch.start('nginx', args, { PATH: `${process.env.PATH}:/usr/sbin` });
});

function caddy(program: string): Target {
  return behind((scratch, port, upstream) => {
    const site = shipped('Caddyfile', {
      '\tservers {': '\tadmin off\n\tauto_https disable_redirects\n\tservers {',
      'relay.example.com {': `https://127.0.0.1:${port} {\n\tbind 127.0.0.1\n\ttls fullchain.pem privkey.pem`,
      '127.0.0.1:8787': upstream,
    });
    writeFileSync(join(scratch.folder, 'Caddyfile'), site);
    return scratch.start(program, ['run'], { HOME: scratch.folder });
  });
}

const { FLOWSMITH_CADDY } = process.env;

export const PROXIES: Record<string, Target> = {
  nginx,
  ...(FLOWSMITH_CADDY && { Caddy: caddy(FLOWSMITH_CADDY) }),
};

export const TARGETS: Record<string, Target> = { 'flowsmith relay': rust(), Worker: worker(), ...PROXIES };

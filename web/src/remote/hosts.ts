// The hosts that this page knows, each with a link. It is the same to the cockpit and to the phone.

import { create } from 'zustand';
import { link, newLink } from '../protocol/client';
import type { LinkRoute, Rights } from '../protocol/generated';
import type { Link, Status } from '../protocol/link';
import { CHOICE, currentHost, hostScoped, isPet, isPhone } from './current';
import { daemonDirectory } from './daemon';
import type { Directory, Entry } from './directory';

export { currentHost, hostScoped, isPhone };

export interface KnownHost {
  /** `''` is the cockpit's own machine. */
  key: string;
  name: string;
  status: Status;
  route: LinkRoute | null;
  rights: Rights;
  version: string | null;
  problem: string | null;
}

/** Empty in the cockpit until its daemon has answered. */
export const useHosts = create<{ hosts: KnownHost[] }>(() => ({ hosts: [] }));

const links = new Map<string, Link>();
let entries: Entry[] = [];
let directory: Directory;
/** The hosts that this page is removing. It leaves the current one only when that is done. */
const removing = new Set<string>();

/** Kept and connected for as long as the host is known. */
export function linkTo(key: string): Link {
  let found = links.get(key);
  if (!found) {
    links.set(key, (found = key === currentHost ? link : newLink(key)));
    found.useState.subscribe(publish);
    found.connect();
  }
  return found;
}

function describe(entry: Entry): KnownHost {
  const { status, welcome, problem } = linkTo(entry.key).useState.getState();
  const isOpen = status === 'open';
  return {
    ...entry,
    status,
    route: isOpen ? entry.route : null,
    rights: (isOpen && welcome?.device?.rights) || entry.rights,
    version: (isOpen && welcome?.version) || entry.version,
    problem: problem && [problem.message, problem.hint].filter(Boolean).join('\n'),
  };
}

function publish(): void {
  const hosts = entries.map(describe);
  if (JSON.stringify(hosts) !== JSON.stringify(useHosts.getState().hosts)) useHosts.setState({ hosts });
}

/** Tries at once each link that waits to. */
export function reconnect(): void {
  links.forEach((it) => it.connect());
}

export function followDirectory(given: Directory): void {
  directory = given;
  for (const event of ['online', 'focus']) addEventListener(event, reconnect);
  directory.watch((all) => {
    entries = all;
    const isKnown = (key: string) => all.some((it) => it.key === key);
    for (const key of links.keys()) {
      if (!isKnown(key) && !removing.has(key)) forget(key);
    }
    publish();
  });
}

function forget(key: string): void {
  const ended = links.get(key);
  links.delete(key);
  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(hostScoped('', key))) localStorage.removeItem(name);
  }
  if (key === currentHost) switchHost(entries.find((it) => it.key !== key)?.key ?? '');
  else ended?.end();
}

/** Loads the page anew, at the route `path`. */
export function switchHost(key: string, path = '/'): void {
  sessionStorage.setItem(CHOICE, key);
  if (isPet) return location.reload();
  localStorage.setItem(CHOICE, key);
  // The address is replaced: the way back would lead to one host's ids on another.
  history.replaceState(null, '', isPhone ? `${location.pathname}#${path}` : path);
  location.reload();
}

/** A code of a known host replaces that pairing. The page stays on its host. */
export async function addHost(code: string): Promise<KnownHost> {
  const entry = await directory.add(code);
  linkTo(entry.key).connect();
  return describe(entry);
}

export function renameHost(key: string, name: string): Promise<void> {
  return directory.rename(key, name);
}

/** Also erases the host's drafts. If it is the current host, the page goes to another. */
export async function removeHost(key: string): Promise<{ isRevoked: boolean }> {
  removing.add(key);
  try {
    const isRevoked = await directory.remove(key);
    entries = entries.filter((it) => it.key !== key);
    forget(key);
    publish();
    return { isRevoked };
  } finally {
    removing.delete(key);
  }
}

/** On the current host. */
export function useRights(): Rights {
  const known = useHosts(({ hosts }) => hosts.find((it) => it.key === currentHost)?.rights);
  return known ?? (currentHost === '' ? 'full' : 'view');
}

if (!isPhone) {
  linkTo(currentHost ?? '');
  followDirectory(daemonDirectory(linkTo('')));
}

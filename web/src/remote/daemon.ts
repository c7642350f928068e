// The cockpit's hosts, which its own daemon keeps.

import type { HostView, RemoteView } from '../protocol/generated';
import type { Link } from '../protocol/link';
import { showError } from '../ui/toast';
import type { Directory, Entry } from './directory';

function entryOf({ key, name, route, rights, version }: HostView): Entry {
  return { key, name, route, rights, version: version || null };
}

export function daemonDirectory(own: Link): Directory {
  return {
    watch(show) {
      const snapshot = ({ settings, hosts }: RemoteView) =>
        show([
          { key: '', name: settings.name, route: null, rights: 'full', version: null },
          ...hosts.map(entryOf),
        ]);
      own.watch(
        'remote/watch',
        {},
        { snapshot, change: (it) => it.method === 'remote/changed' && snapshot(it.params), error: showError },
      );
    },
    add: async (code) => entryOf(await own.call('host/add', { code })),
    rename: async (host, name) => void (await own.call('host/edit', { host, name })),
    remove: async (host) => (await own.call('host/remove', { host })).is_revoked,
  };
}

// The cockpit's side of the desktop app: it tells the tray what waits, and does what the app asks of it.

import { type ReactNode, useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { navigate } from '../app/address';
import { t as words } from '../app/messages';
import { addressOf, ownerOf, workspaceOf } from '../app/places';
import { useAllGates, useOtherOverviews } from '../hosts/gates';
import { nameOf, useOwnStatus } from '../hosts/here';
import '../pet/follow';
import { useOverview } from '../protocol/watches';
import { currentHost, switchHost } from '../remote/hosts';
import { usePreferences } from '../state/preferences';
import { showError } from '../ui/toast';
import { offerPairing } from './Pairing';
import { readSettings } from './settings';
import { shell } from './shell';

type Request = { type: 'place'; address: string; host: string | null } | { type: 'pair'; link: string };

async function takeRequests(): Promise<void> {
  for (const request of await shell<Request[]>('take_requests')) {
    if (request.type === 'pair') void offerPairing(request.link).catch(showError);
    else if (request.host === null || request.host === currentHost) navigate(request.address);
    else switchHost(request.host, request.address);
  }
}

function Tray(): ReactNode {
  const [link, language] = [useOwnStatus(), usePreferences((all) => all.language)];
  const [all, own, others] = [useAllGates(), useOverview().data, useOtherOverviews()];
  const gates = (link === 'open' ? all : []).map(({ host, gate }) => {
    const overview = host.key === currentHost ? own : others[host.key];
    const task = overview?.runs.find(({ id }) => id === gate.run)?.task;
    const parts = [
      host.key && nameOf(host),
      workspaceOf(overview, ownerOf(gate))?.name,
      words(`notice.${gate.kind}`),
      task || gate.title,
    ];
    const title = parts.filter(Boolean).join(' · ').slice(0, 200).toWellFormed();
    return { title, host: host.key, address: addressOf(ownerOf(gate)) };
  });
  // As text, so that a change elsewhere in the overview sends nothing.
  const shown = JSON.stringify({ link, language, gates });
  useEffect(() => {
    shell('report', { shown: JSON.parse(shown) as object }).catch(showError);
  }, [shown]);
  return null;
}

const take = () => void takeRequests().catch(showError);
addEventListener('flowsmith:desktop', take);
take();
readSettings().catch(showError);
createRoot(document.createElement('div')).render(<Tray />);

// The dock's terminals: their tabs, and the chosen one.

import { CircleStop, Plus, SquareTerminal, X } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useEffectEvent, useRef } from 'react';
import { useCommands } from '../app/commands';
import { baseName } from '../i18n/format';
import { useConnection } from '../protocol/client';
import { useAction } from '../protocol/queries';
import { useOverview } from '../protocol/watches';
import { records } from '../state/records';
import { Button, IconButton, Keys } from '../ui/Button';
import { keyNames } from '../ui/keys';
import { Empty, Loaded, Loading } from '../ui/States';
import css from './Dock.module.css';
import { Frame } from './Frame';
import { useT } from './messages';
import {
  choose,
  closeTerminal,
  isLive,
  listTerminals,
  openTerminal,
  type Tab,
  useTerminals,
} from './terminals';

const TerminalPane = lazy(() => import('./TerminalPane'));

/** A reload leaves this set, which tells it from an opening of the dock. */
const shown = records<boolean>('terminal-shown', 1, false);
const PALETTE = keyNames('$mod')[0] === 'Ctrl' ? 'Control+Shift+k' : '$mod+k';

export function Terminals({ folder }: { folder?: string }): ReactNode {
  const t = useT();
  const { tabs, chosen, opening } = useTerminals();
  const listing = useListing(folder);
  const tab = tabs.find((it) => it.id === chosen);
  const open = () => void openTerminal({ folder });
  useCommands([
    { label: t('new'), icon: Plus, run: open },
    tab && { label: t('closeThis'), icon: X, run: () => closeTerminal(tab.id) },
  ]);
  const bar = (
    <>
      <div className={css.tabs} role="group" aria-label={t('terminals')}>
        {tabs.map((it) => (
          <TabButton key={it.id} tab={it} isChosen={it === tab} />
        ))}
      </div>
      <IconButton small icon={Plus} label={t('new')} onClick={open} />
      <span className="spacer" />
      <span className={`${css.hint} wide-only`}>
        {t('palette')} <Keys binding={PALETTE} />
      </span>
    </>
  );
  const none = () =>
    opening > 0 ? (
      <Loading />
    ) : (
      <Empty icon={SquareTerminal} title={t('none')} action={<Button onClick={open}>{t('new')}</Button>} />
    );
  return (
    <Frame bar={bar}>
      {tab ? (
        <Suspense fallback={<Loading />}>
          <TerminalPane key={tab.id} tab={tab} />
        </Suspense>
      ) : (
        <Loaded from={{ ...listing, refetch: listing.mutate }}>{none}</Loaded>
      )}
    </Frame>
  );
}

/** Lists the terminals at each connection. At an opening of the dock, it also finds or starts one for `folder`. */
function useListing(folder: string | undefined) {
  const isConnected = useConnection((it) => it.status === 'open');
  const isOpening = useRef(
    !shown.get('dock') && !useTerminals.getState().opening && !useTerminals.getState().focus,
  );
  const listing = useAction(listTerminals, { inline: true });
  const list = useEffectEvent(() => {
    const onSuccess = (tabs: Tab[]) => {
      if (!isOpening.current) return;
      isOpening.current = false;
      const here = tabs.filter((it) => isLive(it) && (!folder || it.folder === folder));
      const tab = here.find((it) => it.id === useTerminals.getState().chosen) ?? here.at(-1);
      if (tab) choose(tab);
      else void openTerminal({ folder });
    };
    listing.mutate(undefined, { onSuccess });
  });
  useEffect(() => {
    if (isConnected) list();
  }, [isConnected]);
  useEffect(() => {
    shown.set('dock', true);
    return () => shown.set('dock', null);
  }, []);
  return listing;
}

function TabButton({ tab, isChosen }: { tab: Tab; isChosen: boolean }): ReactNode {
  const t = useT();
  const workspace = useOverview().data?.workspaces.find((it) => it.folder === tab.folder);
  const name = `${tab.title} · ${workspace?.name ?? baseName(tab.folder)}`;
  return (
    <span className={css.tab} data-chosen={isChosen} ref={isChosen ? reveal : undefined}>
      <button type="button" aria-pressed={isChosen} title={tab.folder} onClick={() => choose(tab)}>
        {isLive(tab) ? <SquareTerminal /> : <CircleStop />}
        <span className="truncate">{name}</span>
      </button>
      <IconButton small icon={X} label={t('close', { name })} onClick={() => closeTerminal(tab.id)} />
    </span>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

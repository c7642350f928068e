// A log, over the page that named it.

import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { lazy, type ReactNode, Suspense } from 'react';
import { useCommon } from '../i18n/common';
import type { LogId } from '../protocol/generated';
import { Button } from '../ui/Button';
import { Overlay, show } from '../ui/Dialog';
import { Loading } from '../ui/States';
import css from './Gate.module.css';

const LogView = lazy(() => import('../transcript/LogView').then((it) => ({ default: it.LogView })));

export function Log({ log }: { log: LogId }): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <LogView key={log} log={log} />
    </Suspense>
  );
}

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

export function LogDialog({ title, onClose, children }: Props): ReactNode {
  const common = useCommon();
  return (
    <Overlay className={css.logDialog} onClose={onClose}>
      <header>
        <Dialog.Title className="truncate">{title}</Dialog.Title>
        {/* It gets the focus first, and a tip would then take the first Escape. */}
        <Button small look="quiet" icon={X} aria-label={common('close')} onClick={onClose} />
      </header>
      {children}
    </Overlay>
  );
}

export function showLog(log: LogId, title: string): void {
  void show((close) => (
    <LogDialog title={title} onClose={() => close()}>
      <Log log={log} />
    </LogDialog>
  ));
}

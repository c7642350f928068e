// One short line about what is going on, which leads to its source.

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePhrase } from '../gates/phrases';
import { useRun } from '../protocol/watches';
import { currentHost, useHosts } from '../remote/hosts';
import { useRibbonText } from '../stages/ribbonText';
import { Button } from '../ui/Button';
import type { Tone } from '../ui/Status';
import { useT } from './messages';
import type { Mood, State } from './mood';
import css from './Pet.module.css';
import { dismiss } from './useMood';

const TONES: Record<State, Tone> = {
  confirm: 'warn',
  input: 'warn',
  working: 'accent',
  failed: 'bad',
  done: 'good',
  idle: 'neutral',
  offline: 'neutral',
};

export function Bubble({ mood, onClick }: { mood: Mood; onClick: () => void }): ReactNode {
  const [t, phrase, ribbonText] = [useT(), usePhrase(), useRibbonText()];
  const { state, source, count } = mood;
  const host = useHosts(({ hosts }) => hosts.find(({ key }) => key === source?.host));
  const run = useRun(source?.host === currentHost ? source.run?.id : null).data;
  const step = run?.steps.findLast(({ status }) => status === 'running');
  const doing = step?.activity ?? step?.heading;
  const activity = ribbonText(source?.run?.ribbon) ?? (doing ? phrase(doing) : source?.run?.step);
  const facts = [count > 1 && t('more', { count: count - 1 }), activity, host?.key && host.name];
  const isAsking = state === 'confirm' || state === 'input';
  return (
    <div className={css.bubble} data-tone={TONES[state]}>
      <button type="button" onClick={onClick}>
        <small className="truncate">
          <strong>{t(mood.pose === 'review' ? 'review' : state)}</strong>
          {facts.map((fact) => (fact ? ` · ${fact}` : ''))}
        </small>
        {source && <span className="truncate">{isAsking ? phrase(source.text) : source.text}</span>}
      </button>
      {(state === 'done' || state === 'failed') && (
        <Button small look="quiet" icon={X} aria-label={t('dismiss')} onClick={() => dismiss(mood)} />
      )}
    </div>
  );
}

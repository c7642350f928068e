// What the page's tabs have in common.

import { Power, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Verdict } from '../gates/labels';
import { usePhrase } from '../gates/phrases';
import { useFormat, useMinutes } from '../i18n/format';
import { Lacking, Permissions, ToPaste } from '../launch/Permissions';
import { Worded } from '../project/parts';
import type { RunPreview, ServiceView, StepPermit } from '../protocol/generated';
import { usePreferences } from '../state/preferences';
import { Note, type Tone } from '../ui/Status';
import css from './Automations.module.css';
import { useT } from './messages';
import { onClockOf } from './timing';

/** The daemon's words for a cause, and for the next step. */
export function Trouble(props: { tone: Tone; cause: string; hint?: string | null }): ReactNode {
  const phrase = usePhrase();
  return (
    <Note tone={props.tone} icon={TriangleAlert}>
      <Worded text={phrase([props.cause, props.hint].filter(Boolean).join('\n'))} />
    </Note>
  );
}

export function NoService({ service }: { service: ServiceView }): ReactNode {
  const t = useT();
  return (
    !service.installed && (
      <Note tone="warn" icon={Power}>
        <p>{t(service.path ? 'noService' : 'noServiceHere')}</p>
        {service.path && <ToPaste command="flowsmith daemon install" />}
      </Note>
    )
  );
}

/** A time to come, on the clock of `zone`, and how far off it is while that is under a day. */
export function Due({ at, zone }: { at: number; zone?: string | null }): ReactNode {
  const [format, now, language] = [useFormat(), useMinutes(), usePreferences((all) => all.language)];
  const isNear = at - now >= 60_000 && at - now < 86_400_000;
  return (
    <time className="figures" dateTime={new Date(at).toISOString()}>
      {onClockOf(zone, at, language)} {isNear && <span className="dim">({format.ago(at, now)})</span>}
    </time>
  );
}

interface OutlookProps {
  preview: RunPreview | null | undefined;
  /** What stands in until there is a preview. */
  permissions?: StepPermit[];
  warnings: string[];
}

/** What a run would be allowed, and what it lacks. */
export function Outlook({ preview, permissions, warnings }: OutlookProps): ReactNode {
  const steps = preview?.permissions ?? permissions;
  return (
    <div className={css.stack}>
      {steps && <Permissions always steps={steps} />}
      <Lacking credentials={preview?.credentials ?? []} />
      {preview && <Verdict label={preview.confinement} />}
      {warnings.map((warning, at) => (
        <Trouble key={at} tone="warn" cause={warning} />
      ))}
    </div>
  );
}

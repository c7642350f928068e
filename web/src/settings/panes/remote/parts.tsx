// What the panes for devices and for bots share.

import { Eye, ShieldCheck, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import css from '../../../hosts/hosts.module.css';
import { useT as useHostWords } from '../../../hosts/messages';
import type { Rights } from '../../../protocol/generated';
import { CopyButton } from '../../../ui/Button';
import { Input } from '../../../ui/Field';
import { Picker } from '../../../ui/Menu';
import { useT } from './messages';

const RIGHTS = [
  ['view', Eye],
  ['gates', ShieldCheck],
  ['full', Zap],
] as const;

export function RightsPicker(props: {
  label: string;
  value: Rights;
  onChange: (rights: Rights) => void;
  small?: boolean;
  disabled?: boolean;
}): ReactNode {
  const [t, hostWords] = [useT(), useHostWords()];
  const options = RIGHTS.map(([value, icon]) => ({
    value,
    icon,
    label: hostWords(`rights.${value}`),
    detail: t(`may.${value}`),
  }));
  return <Picker options={options} {...props} />;
}

/** The field can be copied from where the browser gives a page no clipboard. */
export function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  const t = useT();
  return (
    <div className={css.copy}>
      <Input
        className="mono"
        aria-label={label}
        readOnly
        value={text}
        onFocus={({ target }) => target.select()}
      />
      <CopyButton text={text} label={t('copyOf', { what: label })} />
    </div>
  );
}

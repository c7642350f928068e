// Fonts, sizes and spacing, under a sample of a chat.

import { type ReactNode, useState } from 'react';
import { Code } from '../code/Code';
import { useFormat } from '../i18n/format';
import type { FontView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Line, Refused } from '../settings/parts';
import { Button } from '../ui/Button';
import { Input } from '../ui/Field';
import { Picker } from '../ui/Menu';
import { Card, Section } from '../ui/Page';
import { choose, store } from './choose';
import { useLook } from './Colours';
import css from './Looks.module.css';
import { useT } from './messages';
import { familyOf, INSTALLED } from './sheet';
import { Slider } from './Slider';

const NUMBERS = [
  ['app_size', [11, 17, 1], ' px'],
  ['chat_size', [12, 22, 1], ' px'],
  ['weight', [300, 500, 25], ''],
  ['line_height', [1.3, 2, 0.05], ''],
  ['letter_spacing', [-0.02, 0.12, 0.01], ' em'],
] as const;
const SAMPLE = "const page = await users.after(cursor, 20); // 'id'";

export function Lettering({ fonts }: { fonts: FontView[] }): ReactNode {
  const [t, look] = [useT(), useLook()];
  return (
    <Section title={t('text')}>
      <Card>
        <div className={css.sample} role="group" aria-label={t('sample')}>
          <p>{t('sampleAsk')}</p>
          <p>{t('sampleAnswer')}</p>
          <Code text={SAMPLE} language="js" />
        </div>
        <Font
          slot="font"
          standard="Inter"
          fonts={fonts.filter((it) => !it.is_for_code || it.id === look.font)}
        />
        <Font slot="code_font" standard="JetBrains Mono" fonts={fonts.filter((it) => it.is_for_code)} />
        {NUMBERS.map(([name, range, unit]) => (
          <Slider
            key={name}
            title={t(name)}
            value={look[name]}
            range={range}
            unit={unit}
            onChange={(value) => choose({ [name]: value })}
          />
        ))}
      </Card>
    </Section>
  );
}

/** A browser lists no fonts, but text in a missing one is as wide as in its fallback. */
function isInstalled(family: string): boolean {
  const pen = document.createElement('canvas').getContext('2d')!;
  const width = (font: string) => Object.assign(pen, { font: `40px ${font}` }).measureText('Wil1m 永').width;
  return ['serif', 'monospace'].some((other) => width(`"${family}", ${other}`) !== width(other));
}

function Font({
  slot,
  standard,
  fonts,
}: {
  slot: 'font' | 'code_font';
  standard: string;
  fonts: FontView[];
}): ReactNode {
  const [t, format, value] = [useT(), useFormat(), useLook()[slot]];
  const [name, setName] = useState<string | null>(null);
  const setting = useAction(
    async (font: string) => {
      await store({ [slot]: font });
      setName(null);
    },
    { inline: true },
  );
  const own = value.startsWith(INSTALLED) ? familyOf(value) : null;
  const isMissing = own !== null && !isInstalled(own);
  const isUnfetched = fonts.some((it) => it.id === value && !it.is_fetched);
  const detailOf = (it: FontView) =>
    [
      it.has_chinese && t('chinese'),
      it.is_fetched ? t('fetched') : t('toFetch', { size: format.bytes(it.bytes) }),
    ]
      .filter(Boolean)
      .join(' · ');
  const options = [
    { value: 'standard', label: standard, detail: t('builtIn') },
    ...fonts.map((it) => ({ value: it.id, label: it.name, detail: detailOf(it) })),
    ...(own ? [{ value, label: own }] : []),
    { value: INSTALLED, label: t('installed') },
  ];
  const isFetching = setting.isPending && fonts.some((it) => it.id === setting.variables && !it.is_fetched);
  const state = isFetching
    ? 'fetching'
    : isUnfetched
      ? 'notFetched'
      : isMissing
        ? 'notInstalled'
        : slot === 'font' && 'fontText';
  const naming = name !== null && (
    <form
      className={css.naming}
      onSubmit={(event) => {
        event.preventDefault();
        setting.mutate(INSTALLED + name);
      }}
    >
      <Input
        aria-label={t('installedName')}
        placeholder={t('installedName')}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <Button type="submit" disabled={!name.trim()}>
        {t('use')}
      </Button>
    </form>
  );
  return (
    <Line
      title={t(slot)}
      text={state && <span role="status">{t(state)}</span>}
      below={
        <>
          {naming}
          <Refused error={setting.error} />
        </>
      }
    >
      {isUnfetched && (
        <Button busy={setting.isPending} onClick={() => setting.mutate(value)}>
          {t('fetch')}
        </Button>
      )}
      <Picker
        label={t(slot)}
        value={value}
        options={options.map((it) => ({ ...it, disabled: setting.isPending }))}
        onChange={(font) => (font === INSTALLED ? setName(own ?? '') : setting.mutate(font))}
      />
    </Line>
  );
}

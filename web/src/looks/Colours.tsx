// The choice of skin, theme and accent, which the phone app has too.

import { Check, Monitor, Moon, Sun } from 'lucide-react';
import { RadioGroup } from 'radix-ui';
import type { CSSProperties, ReactNode } from 'react';
import type { Accent, Appearance, Skin } from '../protocol/generated';
import { isPhone } from '../remote/current';
import { Line } from '../settings/parts';
import { prefer, usePreferences, useTheme } from '../state/preferences';
import { Segments } from '../ui/Field';
import { Card, Section } from '../ui/Page';
import { ACCENTS } from './accents';
import { choose, chooseTheme } from './choose';
import css from './Looks.module.css';
import { useT } from './messages';
import { SKINS, tokensOf } from './skins';
import type { Tokens } from './tokens';
import { chosen } from './wear';
import { useWorn } from './worn';

const THEMES = [
  ['system', Monitor],
  ['light', Sun],
  ['dark', Moon],
] as const;

const pick = isPhone ? prefer : choose;

export function useLook(): Appearance {
  useWorn();
  usePreferences();
  return chosen();
}

function styleOf(tokens: Tokens): CSSProperties {
  return Object.fromEntries(Object.entries(tokens).map(([name, value]) => [`--${name}`, value]));
}

export function Colours(): ReactNode {
  const [t, { skin, accent }, theme] = [useT(), useLook(), useTheme()];
  const mode = usePreferences((all) => all.theme);
  return (
    <Section title={t('skin')}>
      <RadioGroup.Root
        className={css.skins}
        aria-label={t('skin')}
        value={skin}
        onValueChange={(skin) => pick({ skin: skin as Skin })}
      >
        {SKINS.map((it) => (
          <RadioGroup.Item key={it} value={it} className={css.tile}>
            <Miniature tokens={tokensOf(it, theme, accent)} />
            <strong>{t(it)}</strong>
            <small>{t(`${it}.about`)}</small>
          </RadioGroup.Item>
        ))}
      </RadioGroup.Root>
      <Card>
        <Line title={t('theme')}>
          <Segments
            label={t('theme')}
            value={mode}
            options={THEMES.map(([value, icon]) => ({ value, icon, label: t(`theme.${value}`) }))}
            onChange={chooseTheme}
          />
        </Line>
        <Setting title={t('accent')} text={t(`accent.${accent}`)}>
          <RadioGroup.Root
            className={css.accents}
            aria-label={t('accent')}
            value={accent}
            onValueChange={(accent) => pick({ accent: accent as Accent })}
          >
            {(['skin', ...Object.keys(ACCENTS)] as Accent[]).map((it) => {
              const tokens = tokensOf(skin, theme, it);
              return (
                <RadioGroup.Item
                  key={it}
                  value={it}
                  aria-label={t(`accent.${it}`)}
                  title={t(`accent.${it}`)}
                  style={{ background: tokens.accent, color: tokens['on-accent'] }}
                >
                  <RadioGroup.Indicator asChild>
                    <Check />
                  </RadioGroup.Indicator>
                </RadioGroup.Item>
              );
            })}
          </RadioGroup.Root>
        </Setting>
      </Card>
    </Section>
  );
}

/** A line whose controls go below its words where there is little room. */
export function Setting(props: Parameters<typeof Line>[0]): ReactNode {
  return (
    <div className={css.setting}>
      <Line {...props} />
    </div>
  );
}

/** The cockpit in small, drawn with a skin's own tokens. */
function Miniature({ tokens }: { tokens: Tokens }): ReactNode {
  const bars = (...inks: string[]) =>
    inks.map((ink, at) => <i key={at} style={{ background: `var(--${ink})` }} />);
  return (
    <span className={css.miniature} style={styleOf(tokens)} aria-hidden>
      <span className={css.side}>{bars('fg-soft', 'edge', 'edge', 'edge')}</span>
      <span className={css.page}>
        <b>Aa</b>
        <span className={css.code}>
          {bars(
            'syntax-keyword',
            'syntax-title',
            'syntax-string',
            'syntax-type',
            'syntax-number',
            'syntax-comment',
          )}
        </span>
        <span className={css.action} />
      </span>
    </span>
  );
}

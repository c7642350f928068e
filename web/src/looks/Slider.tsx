// A line of the pane that sets one number.

import type { ReactNode } from 'react';
import { Setting } from './Colours';
import css from './Looks.module.css';

interface Props {
  title: string;
  text?: string;
  value: number;
  range: readonly [least: number, most: number, step: number];
  unit: string;
  onChange: (value: number) => void;
}

export function Slider({ title, text, value, range: [min, max, step], unit, onChange }: Props): ReactNode {
  return (
    <Setting title={title} text={text}>
      <span className={css.slider}>
        <input
          type="range"
          aria-label={title}
          aria-valuetext={`${value}${unit}`}
          {...{ min, max, step, value }}
          onChange={(event) => onChange(event.target.valueAsNumber)}
        />
        <span className="dim figures">{`${value}${unit}`}</span>
      </span>
    </Setting>
  );
}

// What stands beside Clink, or floats around it.

import type { ReactNode } from 'react';
import { FLAME, GLASS, INK, IRON, PAPER, SPARK, STEEL } from './inks';
import type { Stance } from './stances';

function Star({ x, y, size }: { x: number; y: number; size: number }): ReactNode {
  return (
    <path
      d="M0-10Q2-2 10 0Q2 2 0 10Q-2 2-10 0Q-2-2 0-10z"
      transform={`translate(${x} ${y}) scale(${size})`}
      fill={SPARK}
      strokeWidth="2"
    />
  );
}

export function Prop({ prop, frame }: { prop: Stance['prop']; frame: number }): ReactNode {
  const bob = [0, -2, -3, -2][frame % 4] ?? 0;
  switch (prop) {
    case 'none':
      return null;
    case 'anvil': {
      // The hammer lands in the first of six frames.
      const age = frame % 6;
      return (
        <>
          <path d="M126 174h62q-6 10-20 11l6 12h-42l6-12q-12-2-12-11z" fill={IRON} />
          <rect
            x="144"
            y="167"
            width="30"
            height="7"
            rx="3"
            fill={age < 2 ? SPARK : FLAME.outer}
            strokeWidth="2.5"
          />
          {age < 3 && (
            <>
              <Star x={180 + age} y={142 - age * 12} size={0.85 - age * 0.2} />
              <Star x={166 + age * 2} y={118 - age * 14} size={0.7 - age * 0.15} />
              <Star x={142 - age * 3} y={124 - age * 12} size={0.55 - age * 0.1} />
            </>
          )}
        </>
      );
    }
    case 'scroll':
      return (
        <>
          <path d="M134 110h50v80h-50z" fill={PAPER} strokeWidth="3" />
          <path d="M143 126h30M143 138h22M143 150h30M143 162h18M143 174h28" stroke={IRON} strokeWidth="3" />
          {[103, 187].map((y) => (
            <rect key={y} x="129" y={y} width="60" height="10" rx="5" fill="#e8cf9c" strokeWidth="3" />
          ))}
        </>
      );
    case 'ask':
    case 'alert':
      return (
        <g transform={`translate(160 ${44 + bob})`}>
          <path d="M-15 14A21 21 0 1 1-5 20L-19 26z" fill={prop === 'ask' ? GLASS : SPARK} />
          <path
            d={prop === 'ask' ? 'M-6-6a6.5 6.5 0 1 1 9 5q-3 1-3 4' : 'M0-12v14'}
            fill="none"
            strokeWidth="5"
          />
          <circle cy="11" r="3" fill={INK} stroke="none" />
        </g>
      );
    case 'stars':
      return [
        [24, 66],
        [150, 26],
        [46, 24],
        [14, 168],
        [176, 172],
      ].map(([x = 0, y = 0], index) => (
        <Star key={index} x={x} y={y} size={0.6 + ((frame + index) % 3) * 0.3} />
      ));
    case 'smoke':
      return [0, 1, 2].map((index) => {
        const age = (index * 3 + frame) % 9;
        const place = { cx: 96 + Math.sin(age) * 9, cy: 58 - age * 5.5, r: 4 + age };
        return <circle key={index} {...place} fill="#8b8f9c" opacity={0.9 - age * 0.09} stroke="none" />;
      });
    case 'sleep':
      return [0, 1].map((index) => (
        <g
          key={index}
          transform={`translate(${146 + index * 20} ${74 - index * 28 + bob}) scale(${0.8 + index * 0.4})`}
        >
          <path d="M-7-7H7L-7 7H7" fill="none" strokeWidth="7" />
          <path d="M-7-7H7L-7 7H7" fill="none" stroke={GLASS} strokeWidth="3" />
        </g>
      ));
    case 'dust':
      return [0, 1].map((index) => {
        const age = (index * 2 + frame) % 4;
        return (
          <circle
            key={index}
            cx={46 - age * 11}
            cy={190 - age * 3}
            r={8 - age * 1.5}
            fill={STEEL}
            stroke="none"
          />
        );
      });
  }
}

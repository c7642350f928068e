// The built-in pet: a forge flame in a smith's apron. It is drawn in a sprite cell's 192 × 208 units.

import type { ReactNode } from 'react';
import { BRASS, EMBER, FLAME, GLASS, INK, IRON, LEATHER, STEEL } from './inks';
import { GAZES, type Pose } from './poses';
import { Prop } from './Prop';
import { type Stance, stanceOf } from './stances';

const SWAY = [0, 3, 5, 2, -2, -4];
const MOUTHS: Record<Stance['mouth'], ReactNode> = {
  smile: <path d="M90 146q6 6 12 0" fill="none" />,
  open: <path d="M88 144h16q0 11-8 11t-8-11z" fill="#c9343a" />,
  round: <ellipse cx="96" cy="149" rx="3" ry="3.5" fill="#c9343a" />,
  frown: <path d="M89 152q7-7 14 0" fill="none" />,
  set: <path d="M91 149q5 2 11-1" fill="none" />,
};

export function Clink({ pose, frame, gaze }: { pose: Pose; frame: number; gaze: number | null }): ReactNode {
  const it = stanceOf(pose, frame);
  const angle = ((gaze ?? 0) / GAZES) * 2 * Math.PI;
  const [x, y] = gaze === null ? it.look : [Math.sin(angle), -Math.cos(angle)];
  const { outer, inner } = it.isDim ? EMBER : FLAME;
  const sway = (SWAY[frame % SWAY.length] ?? 0) - (it.prop === 'dust' ? 16 : 0);
  const top = it.isDim ? 38 : 28;
  // It steps aside for what stands on the floor.
  const aside = it.prop === 'anvil' || it.prop === 'scroll' ? -30 : 0;
  const shape = `rotate(${it.lean}) scale(${1 + it.squash / 2} ${1 - it.squash})`;
  return (
    <svg viewBox="0 0 192 208" stroke={INK} strokeWidth="3.5" strokeLinecap="round" strokeLinejoin="round">
      <g transform={pose === 'left' ? 'matrix(-1 0 0 1 192 0)' : undefined}>
        <ellipse cx={96 + aside} cy="199" rx={44 - it.lift} ry="5" fill="#000" opacity="0.18" stroke="none" />
        <Prop prop={it.prop} frame={frame} />
        <g transform={`translate(${96 + aside} ${196 - it.lift}) ${shape} translate(-96 -196)`}>
          <path d="M68 196q0-14 13-14t10 14z" fill={IRON} transform={`translate(${it.stride} 0)`} />
          <path d="M124 196q0-14-13-14t-10 14z" fill={IRON} transform={`translate(${-it.stride} 0)`} />
          <path
            d={`M96 186c-32 0-50-18-50-46C46 118 52 108 ${54 + sway / 2} ${top + 44}q12 6 15 16C70 68 92 58 ${94 + sway} ${top}
              C112 ${top + 14} 122 68 120 88Q130 82 ${134 + sway / 2} ${top + 36}C144 92 146 116 146 140c0 28-18 46-50 46z`}
            fill={outer}
          />
          <path
            d={`M96 178c-26 0-39-15-39-36C57 112 88 100 ${97 + sway / 2} ${top + 34}C108 98 135 112 135 142c0 21-13 36-39 36z`}
            fill={inner}
            stroke="none"
          />
          <path d="M51 162q45 8 90 0q-12 24-45 24t-45-24z" fill={LEATHER} />
          <path d="M87 172h18q0 8-9 8t-9-8z" fill={BRASS} strokeWidth="2.5" />
          <Goggles y={it.eyes === 'goggles' ? 130 : 103} isDown={it.eyes === 'goggles'} />
          <g transform={`translate(${x * 4} ${y * 2.5})`}>
            {[67, 125].map((cx) => (
              <ellipse
                key={cx}
                cx={cx}
                cy="148"
                rx="6.5"
                ry="4"
                fill="#ff5d5d"
                opacity="0.55"
                stroke="none"
              />
            ))}
            {[-1, 1].map((side) => (
              <g key={side} transform={`translate(${96 + side * 18 + x * 2} ${133 + y * 1.5})`}>
                <Eye eyes={it.eyes} side={side} />
              </g>
            ))}
            <g strokeWidth="3">{MOUTHS[it.mouth]}</g>
          </g>
          <Arm x={52} angle={it.left} colour={outer} />
          <Arm x={140} angle={it.right} colour={outer}>
            <Tool tool={it.tool} isSwung={it.prop === 'anvil'} />
          </Arm>
        </g>
      </g>
    </svg>
  );
}

function Eye({ eyes, side }: { eyes: Stance['eyes']; side: number }): ReactNode {
  if (eyes === 'goggles') return null;
  if (eyes === 'shut') return <path d="M-7 1q7 6 14 0" fill="none" />;
  if (eyes === 'glad') return <path d="M-7 3q7-11 14 0" fill="none" />;
  return (
    <>
      <ellipse rx="6.5" ry="8.5" fill={INK} stroke="none" />
      <circle cx="-2" cy="-3.2" r="2.6" fill="#fff" stroke="none" />
      <circle cx="2.4" cy="3.4" r="1.2" fill="#fff" stroke="none" />
      {eyes === 'sad' && <path d={`M${side * 10} -9L${side * -4} -14`} strokeWidth="3" />}
      {eyes === 'sad' && side > 0 && <path d="M8 7q7 10 0 11q-7-1 0-11z" fill={GLASS} strokeWidth="1.5" />}
    </>
  );
}

function Goggles({ y, isDown }: { y: number; isDown: boolean }): ReactNode {
  const [radius, apart, reach] = isDown ? [14, 18, 49] : [10.5, 14, 45];
  return (
    <g transform={`translate(96 ${y})`}>
      <path
        d={`M${-reach} 1q${reach}-10 ${reach * 2} 0v8q${-reach}-10 ${-reach * 2} 0z`}
        fill={LEATHER}
        strokeWidth="3"
      />
      {[-apart, apart].map((x) => (
        <g key={x} transform={`translate(${x} 0)`}>
          <circle r={radius + 1} fill={BRASS} strokeWidth="3" />
          <circle r={radius - 3.5} fill={GLASS} strokeWidth="2" />
          {isDown && <circle cx="3" cy="2" r="4.5" fill={INK} stroke="none" />}
          <path d="M-4-1l3-3" stroke="#fff" strokeWidth="2.5" />
        </g>
      ))}
    </g>
  );
}

interface Limb {
  x: number;
  angle: number;
  colour: string;
  /** What the hand holds, drawn with the hand at the origin. */
  children?: ReactNode;
}

function Arm({ x, angle, colour, children }: Limb): ReactNode {
  return (
    <g transform={`translate(${x} 150) rotate(${angle})`}>
      <g transform="translate(17 0)">{children}</g>
      <path d="M0-6l13-2a8.5 8.5 0 1 1 0 16L0 6" fill={colour} />
    </g>
  );
}

function Tool({ tool, isSwung }: { tool: Stance['tool']; isSwung: boolean }): ReactNode {
  if (tool === 'none') return null;
  if (tool === 'lens') {
    return (
      <g transform="rotate(55)">
        <rect x="-3" y="-20" width="6" height="26" rx="3" fill={LEATHER} strokeWidth="3" />
        <circle cy="-32" r="16" fill={GLASS} fillOpacity="0.55" strokeWidth="8" />
        <circle cy="-32" r="16" fill="none" stroke={BRASS} strokeWidth="3" />
      </g>
    );
  }
  return (
    <g transform={`rotate(${isSwung ? 56 : -4})`}>
      <rect x="-3.5" y="-30" width="7" height="42" rx="3" fill="#c98d52" strokeWidth="3" />
      <rect x="-15" y="-43" width="30" height="18" rx="4" fill={STEEL} />
      <path d="M8-42v16" strokeWidth="2" />
    </g>
  );
}

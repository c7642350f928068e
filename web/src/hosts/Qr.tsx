// A QR code. It is black on white in any theme, since some scanners read nothing else.

import type { ReactNode } from 'react';

/** The margin that the standard asks for, in modules. */
const QUIET = 4;

export function Qr({ rows, label }: { rows: string[]; label: string }): ReactNode {
  const side = rows.length + 2 * QUIET;
  const bars = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(
      ({ index, 0: { length } }) => `M${index + QUIET} ${y + QUIET}h${length}v1h-${length}z`,
    ),
  );
  return (
    <svg role="img" aria-label={label} viewBox={`0 0 ${side} ${side}`} shapeRendering="crispEdges">
      <rect width={side} height={side} fill="#fff" />
      <path d={bars.join('')} fill="#000" />
    </svg>
  );
}

// A table of figures, with a name at the start of each row.

import type { ReactNode } from 'react';
import css from './Table.module.css';

interface Props {
  label: string;
  heads: string[];
  /** The first cell names its row. */
  rows: [key: string, ...cells: ReactNode[]][];
}

export function Table({ label, heads, rows }: Props): ReactNode {
  return (
    <div className={css.frame} role="group" aria-label={label} tabIndex={0}>
      <table className={css.table}>
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, name, ...cells]) => (
            <tr key={key}>
              <th scope="row">{name}</th>
              {cells.map((cell, index) => (
                <td key={index}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

// An image with its size. It is only ever an `img` with a `data:` address, where an SVG runs no script and fetches nothing.

import { type ReactNode, useState } from 'react';
import css from './Changes.module.css';
import { useT } from './messages';

export function Picture({ label, source }: { label: string; source: string }): ReactNode {
  const t = useT();
  const [size, setSize] = useState('');
  const [broken, setBroken] = useState<string>();
  return (
    <figure className={css.picture}>
      {broken === source ? (
        <p className="dim">{t('badPicture')}</p>
      ) : (
        <img
          alt={label}
          src={source}
          onLoad={({ currentTarget: it }) => setSize(`${it.naturalWidth} × ${it.naturalHeight}`)}
          onError={() => setBroken(source)}
        />
      )}
      <figcaption>
        <span>{label}</span> <span className="dim figures">{size}</span>
      </figcaption>
    </figure>
  );
}

// The gallery, the person's own picture, and how a wallpaper is hung.

import { Ban, ImagePlus } from 'lucide-react';
import { RadioGroup } from 'radix-ui';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Wallpaper } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { Refused } from '../settings/parts';
import { useTheme } from '../state/preferences';
import { Button } from '../ui/Button';
import { Segments } from '../ui/Field';
import { Card, Section } from '../ui/Page';
import { choose, store } from './choose';
import { Setting, useLook } from './Colours';
import { type Drawn, GALLERY } from './gallery';
import css from './Looks.module.css';
import { useT } from './messages';
import { paint, toStore } from './pictures';
import { tokensOf } from './skins';
import { Slider } from './Slider';
import { bandOf } from './toning';
import { ownPicture } from './wear';

const AREAS = ['chat', 'window'] as const;
const POSITIONS = ['center', 'top', 'bottom', 'left', 'right'] as const;

export function Wallpapers({ image }: { image: string | null }): ReactNode {
  const [t, look] = [useT(), useLook()];
  const input = useRef<HTMLInputElement>(null);
  const adding = useAction(async (file: File) => store({ image: await toStore(file) }), { inline: true });
  const all = ['none', ...Object.keys(GALLERY), ...(image ? ['image'] : [])] as Wallpaper[];
  const add = (
    <Button small icon={ImagePlus} busy={adding.isPending} onClick={() => input.current?.click()}>
      {t('addPicture')}
    </Button>
  );
  return (
    <Section title={t('wallpaper')} action={add}>
      <input
        ref={input}
        hidden
        type="file"
        accept="image/png,image/jpeg,image/webp,image/gif,image/avif"
        onChange={({ target }) => {
          if (target.files?.[0]) adding.mutate(target.files[0]);
          target.value = '';
        }}
      />
      <Refused error={adding.error} />
      <RadioGroup.Root
        className={css.wallpapers}
        aria-label={t('wallpaper')}
        value={look.wallpaper}
        onValueChange={(it) => choose({ wallpaper: it as Wallpaper })}
      >
        {all.map((it) => (
          <RadioGroup.Item key={it} value={it} className={css.tile}>
            <span className={css.thumbnail}>
              {it === 'none' ? <Ban /> : <Thumbnail of={it} image={image} />}
            </span>
            <small>{t(`wallpaper.${it}`)}</small>
          </RadioGroup.Item>
        ))}
      </RadioGroup.Root>
      {look.wallpaper !== 'none' && (
        <Card>
          <Setting title={t('area')}>
            <Segments
              label={t('area')}
              value={look.wallpaper_area}
              options={AREAS.map((value) => ({ value, label: t(`area.${value}`) }))}
              onChange={(wallpaper_area) => choose({ wallpaper_area })}
            />
          </Setting>
          <Slider
            title={t('opacity')}
            text={t('opacityText')}
            value={look.wallpaper_opacity}
            range={[0, 100, 5]}
            unit="%"
            onChange={(wallpaper_opacity) => choose({ wallpaper_opacity })}
          />
          <Setting title={t('position')}>
            <Segments
              label={t('position')}
              value={look.wallpaper_position}
              options={POSITIONS.map((value) => ({ value, label: t(`position.${value}`) }))}
              onChange={(wallpaper_position) => choose({ wallpaper_position })}
            />
          </Setting>
        </Card>
      )}
    </Section>
  );
}

function Thumbnail({ of, image }: { of: Drawn | 'image'; image: string | null }): ReactNode {
  const [{ skin }, theme] = [useLook(), useTheme()];
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    let isWanted = true;
    const make = async () => {
      const source = of === 'image' ? await ownPicture(image!) : of;
      const blob = await paint(source, 400, theme, bandOf(tokensOf(skin, theme, 'skin'), theme));
      if (isWanted) setUrl(URL.createObjectURL(blob));
    };
    // Choosing a picture that cannot be opened says why.
    make().catch(() => setUrl(undefined));
    return () => void (isWanted = false);
  }, [of, image, skin, theme]);
  return url && <img src={url} alt="" onLoad={() => URL.revokeObjectURL(url)} />;
}

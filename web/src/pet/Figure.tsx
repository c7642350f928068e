// Draws any pet in a pose: the built-in one, a single image, or a cell of a sprite sheet.

import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { PetPicture } from '../protocol/generated';
import { Clink } from './Clink';
import css from './Figure.module.css';
import { type Pose, POSES, useFrame, useMotion } from './poses';
import { stanceOf } from './stances';

const COLUMNS = 8;
/** The rows after these hold the gazes. */
const POSE_ROWS = 9;
const MARKS: Partial<Record<Pose, string>> = { confirm: '!', input: '?', failed: '×', done: '✓' };

interface Props {
  /** Without one, or with one that cannot be decoded, it is the built-in pet. */
  picture?: PetPicture;
  pose: Pose;
  gaze?: number | null;
  isStill?: boolean;
}

export function Figure({ picture, pose, gaze = null, isStill }: Props): ReactNode {
  const moves = useMotion() && !isStill;
  const frame = useFrame(pose, moves);
  const src = useMemo(() => picture && `data:${picture.media_type};base64,${picture.base64}`, [picture]);
  const [broken, setBroken] = useState<string>();
  const shown = src && src !== broken && { src, pose, frame, onError: () => setBroken(src) };
  return (
    <span className={css.figure} data-pose={pose} aria-hidden>
      {!shown ? (
        <Clink pose={pose} frame={frame} gaze={gaze} />
      ) : picture?.kind === 'sprites' ? (
        <Sprite {...shown} gaze={gaze} />
      ) : (
        <Single {...shown} moves={moves} />
      )}
    </span>
  );
}

interface Drawing {
  src: string;
  pose: Pose;
  frame: number;
  onError: () => void;
}

/** How many frames each row has: up to its last cell that is not clear. */
function framesOf(sheet: HTMLImageElement): number[] {
  const rows = Math.round((sheet.naturalHeight / sheet.naturalWidth) * COLUMNS * (192 / 208));
  const side = 16;
  const canvas = Object.assign(document.createElement('canvas'), {
    width: COLUMNS * side,
    height: rows * side,
  });
  const context = canvas.getContext('2d', { willReadFrequently: true });
  context?.drawImage(sheet, 0, 0, canvas.width, canvas.height);
  // Scaling smears a cell into its neighbour's edge.
  const isDrawn = (column: number, row: number) =>
    context
      ?.getImageData(column * side + 2, row * side + 2, side - 4, side - 4)
      .data.some((value, index) => index % 4 === 3 && value > 8);
  return Array.from({ length: rows }, (_, row) => {
    const cells = Array.from({ length: COLUMNS }, (_, column) => isDrawn(column, row));
    return cells.lastIndexOf(true) + 1;
  });
}

function Sprite({ src, pose, frame, gaze, onError }: Drawing & { gaze: number | null }): ReactNode {
  const [frames, setFrames] = useState<number[]>([]);
  let row: number = frames[POSES[pose][0]] ? POSES[pose][0] : 0;
  let column = frame % (frames[row] || 1);
  if (gaze !== null && pose === 'idle') {
    const gazeRow = POSE_ROWS + Math.floor(gaze / COLUMNS);
    if (gaze % COLUMNS < (frames[gazeRow] ?? 0)) [row, column] = [gazeRow, gaze % COLUMNS];
  }
  return (
    <img
      className={css.sheet}
      src={src}
      alt=""
      draggable={false}
      style={{ left: `${-100 * column}%`, top: `${-100 * row}%` }}
      onLoad={({ currentTarget }) => setFrames(framesOf(currentTarget))}
      onError={onError}
    />
  );
}

/** It borrows the built-in pet's movements. */
function Single({ src, pose, frame, moves, onError }: Drawing & { moves: boolean }): ReactNode {
  const { lift, lean, squash, isDim } = stanceOf(pose, frame);
  const tilt = pose === 'left' ? -lean : lean;
  const style = {
    transform: `translateY(${-lift / 2}%) rotate(${tilt}deg) scale(${1 + squash / 2}, ${1 - squash})`,
    filter: isDim ? 'grayscale(0.8)' : undefined,
  };
  return (
    <>
      {moves ? (
        <img className={css.single} style={style} src={src} alt="" draggable={false} onError={onError} />
      ) : (
        <FirstFrame style={style} src={src} onError={onError} />
      )}
      {MARKS[pose] && <b className={css.mark}>{MARKS[pose]}</b>}
    </>
  );
}

/** An animated image cannot be paused, but a canvas takes only its first frame. */
function FirstFrame({
  src,
  style,
  onError,
}: Pick<Drawing, 'src' | 'onError'> & { style: object }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const image = Object.assign(new Image(), { src });
    image.onerror = onError;
    image.onload = () => {
      const scale = Math.min(1, 400 / Math.max(image.width, image.height));
      const [width, height] = [Math.ceil(image.width * scale), Math.ceil(image.height * scale)];
      if (!canvas.current) return;
      Object.assign(canvas.current, { width, height })
        .getContext('2d')
        ?.drawImage(image, 0, 0, width, height);
    };
    return () => void (image.onload = image.onerror = null);
  }, [src, onError]);
  return <canvas ref={canvas} className={css.single} style={style} />;
}

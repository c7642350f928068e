// Makes the picture that is shown behind the page, from the gallery or from the person's own.

import type { Theme } from '../state/preferences';
import { type Drawn, GALLERY, HEIGHT, WIDTH } from './gallery';
import { t } from './messages';
import { type Band, tone } from './toning';

/** Of the longer side, in pixels. */
export const LARGEST = 2560;
const MAX_STORED = 5 << 20;
const MAX_OPENED = 50 << 20;

function canvas(width: number, height: number): CanvasRenderingContext2D {
  const size = { width: Math.max(1, Math.round(width)), height: Math.max(1, Math.round(height)) };
  return Object.assign(document.createElement('canvas'), size).getContext('2d', {
    willReadFrequently: true,
  })!;
}

function encode(pen: CanvasRenderingContext2D, type: string): Promise<Blob> {
  return new Promise((resolve, reject) =>
    pen.canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error(t('notPicture')))), type, 0.9),
  );
}

async function open(picture: Blob, side: number, paper: string): Promise<CanvasRenderingContext2D> {
  const bitmap = await createImageBitmap(picture).catch(() => Promise.reject(new Error(t('notPicture'))));
  const scale = Math.min(1, side / Math.max(bitmap.width, bitmap.height));
  const pen = canvas(bitmap.width * scale, bitmap.height * scale);
  pen.fillStyle = paper;
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.imageSmoothingQuality = 'high';
  pen.drawImage(bitmap, 0, 0, pen.canvas.width, pen.canvas.height);
  bitmap.close();
  return pen;
}

export async function paint(source: Drawn | Blob, side: number, theme: Theme, band: Band): Promise<Blob> {
  let pen: CanvasRenderingContext2D;
  if (source instanceof Blob) {
    pen = await open(source, side, theme === 'dark' ? 'black' : 'white');
  } else {
    pen = canvas(side, (side * HEIGHT) / WIDTH);
    pen.scale(side / WIDTH, side / WIDTH);
    GALLERY[source](pen, theme === 'dark');
  }
  const image = pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  tone(image.data, band);
  pen.putImageData(image, 0, 0);
  // A lossy format would let pixels out of the band.
  return encode(pen, 'image/png');
}

/** In base64, and scaled down if the daemon would refuse its size. */
export async function toStore(file: File): Promise<string> {
  if (file.size > MAX_OPENED) throw new Error(t('tooLarge'));
  const pen = await open(file, LARGEST, 'white');
  const blob = file.size > MAX_STORED ? await encode(pen, 'image/jpeg') : file;
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(',').at(-1)!);
    reader.onerror = () => reject(new Error(t('notPicture')));
    reader.readAsDataURL(blob);
  });
}

// Reads a QR code from a frame of the camera or from a photo.

import decodeQR from 'qr/decode.js';

/** The longer side, in pixels. A photo is tried at several, since a screen's own pixels can hide the code at one. */
const SIDES = { frame: 1280, photo: [1600, 800, 3200] };
const canvas = document.createElement('canvas');

function decode(source: CanvasImageSource, width: number, height: number, side: number, timeLimit: number) {
  const scale = Math.min(1, side / Math.max(width, height));
  Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
  const context = canvas.getContext('2d', { willReadFrequently: true });
  if (!context) return null;
  // What is transparent would read as black.
  context.fillStyle = 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  try {
    return decodeQR(context.getImageData(0, 0, canvas.width, canvas.height), { effort: Infinity, timeLimit });
  } catch {
    return null;
  }
}

export function inFrame(video: HTMLVideoElement): string | null {
  return video.videoWidth > 0 ? decode(video, video.videoWidth, video.videoHeight, SIDES.frame, 60) : null;
}

export async function inPhoto(file: Blob): Promise<string | null> {
  const photo = await createImageBitmap(file).catch(() => null);
  if (!photo) return null;
  let text: string | null = null;
  for (const side of SIDES.photo) text ??= decode(photo, photo.width, photo.height, side, 1000);
  photo.close();
  return text;
}

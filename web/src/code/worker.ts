// Colours code away from the page's thread.

import { colour, learn } from './grammar';

addEventListener('message', ({ data }: MessageEvent<{ lines: string[]; language: string }>) => {
  learn(data.language)
    .then(() => postMessage(colour(data.lines, data.language)))
    .catch(() => postMessage([]));
});

// Colours code away from the page's thread.

import { colour } from './grammar';

addEventListener('message', ({ data }: MessageEvent<{ lines: string[]; language: string }>) => {
  postMessage(colour(data.lines, data.language));
});

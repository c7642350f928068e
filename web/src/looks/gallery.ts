// The wallpapers that are drawn, not stored. Each is the same every time, and fills 1600 by 1000 units.

import type { Wallpaper } from '../protocol/generated';

type Pen = CanvasRenderingContext2D;
export type Drawn = Exclude<Wallpaper, 'none' | 'image'>;

export const [WIDTH, HEIGHT] = [1600, 1000];
const TURN = 2 * Math.PI;

/** Between 0 and 1, and always the same for a seed. */
const chance = (seed: number) => Math.abs(Math.sin(seed * 91.7 + 3.1) * 4375.85) % 1;

/** A smooth line between about -1 and 1, rougher with more octaves. */
function wander(at: number, seed: number, octaves: number): number {
  let sum = 0;
  for (let it = 0; it < octaves; it++)
    sum += Math.sin(at * 2.13 ** it + TURN * chance(seed * 7 + it)) / 2 ** it;
  return sum / 1.6;
}

function fade(pen: Pen, top: number, bottom: number, colours: string[]): CanvasGradient {
  const gradient = pen.createLinearGradient(0, top, 0, bottom);
  colours.forEach((colour, at) => gradient.addColorStop(at / (colours.length - 1), colour));
  return gradient;
}

function sky(pen: Pen, ...colours: string[]): void {
  pen.fillStyle = fade(pen, 0, HEIGHT, colours);
  pen.fillRect(0, 0, WIDTH, HEIGHT);
}

function disc(pen: Pen, x: number, y: number, radius: number, fill: string | CanvasGradient): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

function glow(pen: Pen, x: number, y: number, radius: number, colour: string): void {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, radius);
  gradient.addColorStop(0, colour);
  gradient.addColorStop(0.45, `${colour}88`);
  gradient.addColorStop(1, `${colour}00`);
  disc(pen, x, y, radius, gradient);
}

/** Fills all that is below a line. */
function land(pen: Pen, fill: CanvasGradient, height: (x: number) => number): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.moveTo(0, HEIGHT);
  for (let x = 0; x <= WIDTH; x += 4) pen.lineTo(x, height(x));
  pen.lineTo(WIDTH, HEIGHT);
  pen.fill();
}

export const GALLERY: Record<Drawn, (pen: Pen, isDark: boolean) => void> = {
  aurora(pen, isDark) {
    sky(pen, ...(isDark ? ['#0b1030', '#10183a'] : ['#f2f4ff', '#fff6f4']));
    glow(pen, 350, 120, 720, '#2fe0b0');
    glow(pen, 1300, 260, 700, '#8f7bff');
    glow(pen, 900, 1080, 680, '#ff7ab0');
    glow(pen, 60, 900, 520, '#4aa8ff');
  },
  ridges(pen, isDark) {
    sky(pen, ...(isDark ? ['#141a4a', '#e0709a', '#ffc490'] : ['#dfe9ff', '#ffd9c4', '#ffb48f']));
    if (!isDark) disc(pen, 1040, 400, 84, '#fff8e6');
    ['#b583b8', '#8563a8', '#58478f', '#322e6b', '#14163d'].forEach((colour, at) => {
      const level = 500 + at * 100;
      const fill = fade(pen, level - 90, level + 420, [colour, isDark ? '#0c0e2c' : '#e9c9de']);
      land(pen, fill, (x) => level + 80 * wander(x / (170 + at * 30), at + 1, 5));
    });
  },
  contours(pen, isDark) {
    sky(pen, ...(isDark ? ['#0d2422', '#17301c'] : ['#e9f7ee', '#fbf3d9']));
    pen.strokeStyle = isDark ? '#74d6b0' : '#2f8068';
    for (let ring = 1; ring < 46; ring++) {
      pen.lineWidth = ring % 5 ? 1 : 2.4;
      pen.beginPath();
      for (let angle = 0; angle < TURN; angle += TURN / 360) {
        const bend =
          0.14 * Math.sin(3 * angle + ring / 9) +
          0.06 * Math.sin(5 * angle - ring / 6) +
          0.025 * Math.sin(9 * angle + ring / 4);
        const radius = ring * 30 * (1 + bend * (1 - ring / 70));
        pen.lineTo(1080 + 1.25 * radius * Math.cos(angle), 330 + radius * Math.sin(angle));
      }
      pen.closePath();
      pen.stroke();
    }
  },
  tide(pen, isDark) {
    sky(pen, ...(isDark ? ['#06122b', '#0f4a78'] : ['#fffaf0', '#bfeaf2']));
    for (let at = 0; at < 8; at++) {
      const level = 330 + at * 88;
      const crest = `hsl(${178 + at * 6} 75% ${isDark ? 38 + at * 4 : 80 - at * 5}%)`;
      const trough = isDark ? '#08234d' : `hsl(${185 + at * 5} 80% ${93 - at * 2}%)`;
      land(
        pen,
        fade(pen, level - 60, level + 190, [crest, trough]),
        (x) => level + 52 * wander(x / 260 + at * 0.6, 3, 2),
      );
    }
  },
  orbits(pen, isDark) {
    sky(pen, ...(isDark ? ['#0a0a24', '#2a1650'] : ['#f1edff', '#ffeede']));
    glow(pen, 420, 900, 620, '#ffb057');
    pen.strokeStyle = isDark ? '#a79bff' : '#6c5bd0';
    for (let at = 0; at < 150; at++)
      disc(pen, WIDTH * chance(at), HEIGHT * chance(at + 500), 0.6 + 1.5 * chance(at + 900), pen.strokeStyle);
    for (let at = 1; at < 9; at++) {
      const [radius, angle] = [90 + at * 135, -0.35 - 1.1 * chance(at + 40)];
      pen.lineWidth = 1.3;
      pen.beginPath();
      pen.arc(420, 900, radius, 0, TURN);
      pen.stroke();
      disc(
        pen,
        420 + radius * Math.cos(angle),
        900 + radius * Math.sin(angle),
        9 + 26 * chance(at + 70),
        `hsl(${at * 47} 80% 62%)`,
      );
    }
  },
  tiles(pen, isDark) {
    sky(pen, ...(isDark ? ['#15141f', '#1d1620'] : ['#fff8ec', '#fdf0e6']));
    const [side, colours] = [100, ['#ef7b5a', '#f2bb4e', '#4fb0a5', '#5f86d8']];
    for (let at = 0; at < 160; at++) {
      const row = Math.floor(at / 16);
      pen.save();
      pen.translate(((at % 16) + 0.5) * side, (row + 0.5) * side);
      pen.rotate((Math.floor(4 * chance(at)) * TURN) / 4);
      pen.globalAlpha = (0.12 + 0.08 * row) * (0.4 + 0.6 * chance(at + 200));
      pen.fillStyle = colours[Math.floor(4 * chance(at + 400))]!;
      pen.beginPath();
      pen.moveTo(-side / 2, -side / 2);
      pen.arc(-side / 2, -side / 2, side, 0, TURN / 4);
      pen.fill();
      pen.restore();
    }
  },
};

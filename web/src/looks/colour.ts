// Colours as WCAG 2 measures them.

export type Rgb = [red: number, green: number, blue: number];

export function rgbOf(hex: string): Rgb {
  if (!/^#[0-9a-f]{6}$/.test(hex)) throw new Error(`${hex} is not a colour of six digits`);
  const whole = parseInt(hex.slice(1), 16);
  return [whole >> 16, (whole >> 8) & 255, whole & 255];
}

/** From a byte of sRGB to light, between 0 and 1. */
export function linear(byte: number): number {
  const part = byte / 255;
  return part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4;
}

export function byteOf(light: number): number {
  return Math.round(255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055));
}

export function weigh(red: number, green: number, blue: number): number {
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

export function luminance(hex: string): number {
  const [red, green, blue] = rgbOf(hex);
  return weigh(linear(red), linear(green), linear(blue));
}

export function contrast(one: string, other: string): number {
  const both = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(...both) / Math.min(...both);
}

export function hexOf(bytes: number[]): string {
  return `#${bytes.map((byte) => Math.round(byte).toString(16).padStart(2, '0')).join('')}`;
}

/** As a browser lays `over` on `under` with this opacity. */
export function mix(under: string, over: string, opacity: number): string {
  const top = rgbOf(over);
  return hexOf(rgbOf(under).map((byte, at) => byte + (top[at]! - byte) * opacity));
}

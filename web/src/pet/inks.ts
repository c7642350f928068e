// Clink's colours. It is a drawing, and so looks the same in every skin.

export const INK = '#3b1f1a';
export const IRON = '#59637a';
export const STEEL = '#c3ccdb';
export const BRASS = '#e9b44c';
export const LEATHER = '#7d4a2d';
export const GLASS = '#a5e6f2';
export const SPARK = '#ffd84d';
export const PAPER = '#fff7e3';
export const FLAME = { outer: '#ff7a2e', inner: '#ffc24a' };
export const EMBER = { outer: '#7f9be8', inner: '#cfe0fb' };

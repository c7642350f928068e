// The twelve accents. Each is readable on every skin.

import type { Accent } from '../protocol/generated';

type Colours = [fill: string, hovered: string, onFill: string, asText: string];

export const ACCENTS: Record<Exclude<Accent, 'skin'>, { light: Colours; dark: Colours }> = {
  crimson: {
    light: ['#c2152f', '#a70023', '#ffffff', '#b10025'],
    dark: ['#f75c61', '#ff7777', '#200e0e', '#fe9b98'],
  },
  ember: {
    light: ['#c04900', '#a53e00', '#ffffff', '#9c3a00'],
    dark: ['#f98942', '#ffa068', '#1f1007', '#ffa068'],
  },
  amber: {
    light: ['#9f6703', '#885700', '#ffffff', '#815200'],
    dark: ['#f8bd40', '#ffd077', '#1a1204', '#f8bd40'],
  },
  olive: {
    light: ['#637510', '#536300', '#ffffff', '#566600'],
    dark: ['#b7d34e', '#c7e360', '#121606', '#b7d34e'],
  },
  jade: {
    light: ['#0c7d43', '#016a36', '#ffffff', '#006f39'],
    dark: ['#4ad186', '#5ee295', '#08180e', '#52d88c'],
  },
  teal: {
    light: ['#067976', '#046663', '#ffffff', '#006b69'],
    dark: ['#40d0c6', '#55e0d6', '#021816', '#45d3c9'],
  },
  sky: {
    light: ['#0178a8', '#04658f', '#ffffff', '#04658f'],
    dark: ['#59c5f5', '#79d4ff', '#04161f', '#5cc9f9'],
  },
  cobalt: {
    light: ['#1957d2', '#0244be', '#ffffff', '#1251cc'],
    dark: ['#609efa', '#7aaffe', '#0b1421', '#90bcfe'],
  },
  iris: {
    light: ['#6b41d3', '#5b2bbe', '#ffffff', '#6337c8'],
    dark: ['#a791fa', '#b6a5ff', '#141120', '#bcadff'],
  },
  orchid: {
    light: ['#9e34ae', '#8b1d9b', '#ffffff', '#8e229e'],
    dark: ['#dc83ea', '#ec93fb', '#1a0f1c', '#ec93fb'],
  },
  rose: {
    light: ['#c82a74', '#b30863', '#ffffff', '#aa005d'],
    dark: ['#fb85b1', '#ffa0c0', '#1f0e14', '#ff95ba'],
  },
  slate: {
    light: ['#465161', '#364050', '#ffffff', '#465161'],
    dark: ['#b4bfce', '#c4cfde', '#0b1421', '#b4bfce'],
  },
};

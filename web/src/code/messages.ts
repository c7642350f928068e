// The words around code.

import { defineMessages } from '../i18n/messages';

export const { useT } = defineMessages({
  moreLines_one: ['Show {{count, number}} more line', '再显示 {{count, number}} 行'],
  moreLines_other: ['Show {{count, number}} more lines', '再显示 {{count, number}} 行'],
  moreCharacters_one: ['Show {{count, number}} more character', '再显示 {{count, number}} 个字符'],
  moreCharacters_other: ['Show {{count, number}} more characters', '再显示 {{count, number}} 个字符'],
  invisible: ['An invisible character', '不可见字符'],
});

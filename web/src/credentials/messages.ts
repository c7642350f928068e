// The words of the stored credentials.

import { defineMessages } from '../i18n/messages';

export const { useT, t } = defineMessages({
  stored: ['Stored', '已保存'],
  add: ['Store a credential', '保存凭据'],
  none: ['No credentials yet', '还没有凭据'],
  usage: [
    'A step gets one only by naming it, as in needs: { credentials: [NPM_TOKEN] }.',
    '步骤只有写明名称才能拿到凭据，例如 needs: { credentials: [NPM_TOKEN] }。',
  ],
  set: ['Set', '设置于'],
  short: ['Too short to hide in output', '太短，无法在输出中隐藏'],
  replace: ['Replace', '替换'],
  replaceIt: ['Replace {{name}}', '替换 {{name}}'],
  storeIt: ['Store {{name}}', '保存 {{name}}'],
  deleteIt: ['Delete {{name}}', '删除 {{name}}'],
  deleteTitle: ['Delete {{name}}?', '删除 {{name}}？'],
  deleteText: [
    'Its value cannot be brought back, and steps that name it will lack it.',
    '它的值无法找回，用到它的步骤将拿不到它。',
  ],
  delete: ['Delete', '删除'],
  name: ['Name', '名称'],
  nameRule: ['Up to 128 letters, digits, “_”, “-” and “.”.', '最多 128 个字母、数字、“_”、“-”或“.”。'],
  taken: ['{{name}} has a value, which this replaces.', '{{name}} 已有值，保存后将被替换。'],
  value: ['Value', '值'],
  valueText: [
    'It is stored encrypted, and never shown again. A key of several lines can be pasted.',
    '加密保存，之后不再显示。可以粘贴多行的密钥。',
  ],
  store: ['Store', '保存'],
  done: ['Stored {{name}}', '已保存 {{name}}'],
});

// The words around Markdown.

import { defineMessages } from '../i18n/messages';

export const { useT } = defineMessages({
  copyCode: ['Copy the code', '复制代码'],
  code: ['Code', '代码'],
  table: ['Table', '表格'],
  image: ['Image', '图片'],
  task: ['Task', '任务'],
  diagram: ['Diagram', '图表'],
  showSource: ['Show the source', '显示源码'],
  showDiagram: ['Show the diagram', '显示图表'],
  notDrawn: ['This diagram could not be drawn.', '无法绘制此图表。'],
});

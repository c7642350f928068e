// A run's steps as a live graph. It is one stop for Tab, and the arrow keys move within it.

import clsx from 'clsx';
import { ChevronDown, ChevronRight, Repeat } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { usePhrase } from '../gates/phrases';
import { useFormat } from '../i18n/format';
import type { StepView } from '../protocol/generated';
import { useSession } from '../protocol/watches';
import { hasOutline } from '../record/outlined';
import { Badge, StatusIcon } from '../ui/Status';
import css from './Graph.module.css';
import { type Edge, HEADER, layOut, type Rect } from './layout';
import { useT } from './messages';
import { KindIcon, StepTime, useStepTitle } from './StepFacts';
import { flatten, type StepNode } from './tree';

interface Props {
  nodes: StepNode[];
  chosen: string | null;
  onChoose: (key: string) => void;
  /** Whether any agent has delegates at work. */
  delegating: boolean;
}

const at = ({ x, y, width, height }: Rect) => ({ left: x, top: y, width, height });

export function Graph({ nodes, chosen, onChoose, delegating }: Props): ReactNode {
  const titleOf = useStepTitle();
  const scroller = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  // Where steps have headings, only the groups at work start unfolded.
  const folded = useMemo(() => {
    const all = flatten(nodes);
    const isLong = hasOutline(all.map(({ step }) => step));
    const isIdle = ({ status }: StepView) => !['running', 'waiting', 'failed'].includes(status);
    return new Set(
      all.flatMap(({ key, step }) => ((toggled.get(key) ?? (isLong && isIdle(step))) ? key : [])),
    );
  }, [nodes, toggled]);
  const [focused, setFocused] = useState<string | null>(null);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setRoom(element.clientWidth));
    observer.observe(element);
    setRoom(element.clientWidth);
    return () => observer.disconnect();
  }, []);
  const { width, height, boxes, edges } = useMemo(() => layOut(nodes, room, folded), [nodes, room, folded]);
  const stops = boxes.filter((box) => 'node' in box);
  const stop = stops.find(({ key }) => key === (focused ?? chosen)) ?? stops[0];

  const press = (event: KeyboardEvent) => {
    if (!stop || event.altKey || event.metaKey || event.ctrlKey) return;
    const index = stops.indexOf(stop);
    // A step on the same level wins over a nearer one above or below.
    const beside = (sign: number) =>
      stops
        .filter(({ x, width }) => (sign > 0 ? x >= stop.x + stop.width : x + width <= stop.x))
        .map((box) => ({ box, gap: Math.hypot(box.x - stop.x, 4 * (box.y - stop.y)) }))
        .sort((a, b) => a.gap - b.gap)[0]?.box;
    const moves: Record<string, () => typeof stop | undefined> = {
      ArrowDown: () => stops[index + 1],
      ArrowUp: () => stops[index - 1],
      ArrowRight: () => beside(1),
      ArrowLeft: () => beside(-1),
      Home: () => stops[0],
      End: () => stops.at(-1),
    };
    const target = moves[event.key]?.();
    if (!target) return;
    event.preventDefault();
    scroller.current?.querySelectorAll('button')[stops.indexOf(target)]?.focus();
  };
  const toggle = (key: string) => setToggled(new Map(toggled).set(key, !folded.has(key)));

  return (
    <div ref={scroller} className={css.scroller} onKeyDown={press}>
      <div className={css.canvas} style={{ width, height }}>
        {boxes.map((box) => {
          const { key } = box;
          if ('lane' in box) {
            return (
              <div key={key} className={css.lane} style={at(box)}>
                <p className="truncate" title={box.lane}>
                  {box.lane}
                </p>
              </div>
            );
          }
          const { step, branches } = box.node;
          const button = { tabIndex: box === stop ? 0 : -1, onFocus: () => setFocused(key) };
          return branches.length > 0 ? (
            <div key={key} className={css.frame} style={at(box)} data-status={step.status}>
              <button
                {...button}
                style={{ height: HEADER - 2 }}
                aria-expanded={!folded.has(key)}
                onClick={() => toggle(key)}
              >
                <Group node={box.node} title={titleOf(step)} />
                {folded.has(key) ? <ChevronRight className="dim" /> : <ChevronDown className="dim" />}
              </button>
            </div>
          ) : (
            <button
              key={key}
              {...button}
              className={css.step}
              style={at(box)}
              data-status={step.status}
              aria-pressed={key === chosen}
              onClick={() => onChoose(key)}
            >
              <Step step={step} title={titleOf(step)} delegating={delegating} />
            </button>
          );
        })}
        <svg className={css.edges} width={width} height={height} aria-hidden>
          <path d={pathOf(edges.filter(({ taken }) => !taken))} />
          <path d={pathOf(edges.filter(({ taken }) => taken))} className={css.taken} />
        </svg>
      </div>
    </div>
  );
}

function pathOf(edges: Edge[]): string {
  const each = edges.map(({ points, arrow }) => {
    const line = `M${points.join('L')}`;
    const [[fromX, fromY] = [0, 0], [x, y] = [0, 0]] = points.slice(-2);
    const [dx, dy] = [Math.sign(x - fromX) * 4, Math.sign(y - fromY) * 4];
    return arrow ? `${line}M${x - dx - dy},${y - dy - dx}L${x},${y}L${x - dx + dy},${y - dy + dx}` : line;
  });
  return each.join('');
}

function Name({ step }: { step: StepView }): ReactNode {
  const phrase = usePhrase();
  return (
    <>
      <StatusIcon status={step.status} />
      <strong className="truncate">{step.heading ? phrase(step.heading) : step.id}</strong>
      {step.lane && <span className="unseen">{step.lane}</span>}
    </>
  );
}

function Group({ node, title }: { node: StepNode; title: string }): ReactNode {
  const t = useT();
  const { step, branches } = node;
  // A single lane has no frame of its own to name it.
  const words = step.error ?? [title, branches.length === 1 && branches[0]?.lane].filter(Boolean).join(' · ');
  return (
    <>
      <Name step={step} />
      <span className={clsx(css.words, 'truncate', step.error && css.failure)} title={words}>
        {words}
      </span>
      {step.repeats && <Badge icon={Repeat}>{step.round && t('round', { number: step.round })}</Badge>}
    </>
  );
}

// Every change brings all the steps anew, and few of them differ.
const Step = memo(
  function Step({ step, title, delegating }: { step: StepView; title: string; delegating: boolean }) {
    const t = useT();
    const phrase = usePhrase();
    const format = useFormat();
    const { status, activity, attempts, error, last_failure } = step;
    const delegates = useSession(delegating && status === 'running' ? step.session : null).data?.lanes.length;
    const failure = error
      ? phrase(error)
      : last_failure && t('lastFailure', { ...last_failure, error: phrase(last_failure.error) });
    const facts = [
      !!delegates && t('delegates', { count: delegates }),
      step.depends_on.length > 0 && t('after', { steps: step.depends_on.join(', ') }),
      attempts > 1 && t('attempts', { count: attempts }),
      format.usage(step.usage),
    ];
    return (
      <>
        <span className={css.line}>
          <Name step={step} />
          <span className="spacer" />
          <small className="figures">
            <StepTime step={step} />
          </small>
        </span>
        <small className={css.line}>
          <KindIcon kind={step.kind} />
          <span className={clsx(css.words, 'truncate', activity && css.activity)} title={title}>
            {activity ? phrase(activity) : title}
          </span>
          <span className="truncate figures">{facts.filter(Boolean).join(' · ')}</span>
        </small>
        {failure && (
          <small
            className={clsx(css.note, 'truncate', status !== 'done' && status !== 'skipped' && css.failure)}
            title={failure}
          >
            {failure}
          </small>
        )}
      </>
    );
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

import { h, type Tone, textButton } from './dom';
import type { Fleet } from './fleet';
import { number, timestamp } from './format';
import { toneOf } from './plan';
import { describeHealth } from './status';

/** The fleet's figures, the verdicts, and a way to each of the `cards`. */
export function masthead(fleet: Fleet, cards: readonly HTMLElement[]): HTMLElement {
  const { length: clusters } = fleet.clusters;
  const share = clusters < fleet.clustersInFleet ? ` of ${number(fleet.clustersInFleet)}` : '';
  const figures = Object.entries({
    Clusters: number(clusters) + share,
    Templates: number(fleet.templates.length),
    Instances: number(fleet.rows.filter((row) => !row.absent).length),
    'Rolling out': number(fleet.rollouts.filter((rollout) => rollout.next).length),
  }).map(([term, figure]) => h('div', {}, h('dt', {}, term), h('dd', {}, figure)));
  const title = h('div', {}, h('h1', {}, fleet.name), h('p.quiet', {}, `Fleet report · ${timestamp(fleet.now)}`));
  const links = cards.map((card) =>
    textButton(card.querySelector('h2')?.textContent ?? '', () => jumpTo(`#${card.id}`)),
  );
  const nav = h('nav.badges', { 'aria-label': 'Parts of the report' }, verdicts(fleet), links);
  return h('header.masthead', {}, title, h('dl', {}, figures), nav);
}

function verdicts({ plan, status }: Fleet): HTMLElement[] {
  const verdict = (tone: Tone, text: string, target: string): HTMLElement =>
    h(`button.verdict.${tone}`, { type: 'button', click: () => jumpTo(target) }, text);
  const ofPlan = (plan?.parts ?? [])
    .filter(({ subject }) => subject === 'gate' || subject === 'hazards')
    .flatMap(({ subject, sections: [first] }) =>
      first ? verdict(toneOf(first), first.title, `[data-subject=${subject}]`) : [],
    );
  if (status === undefined) return ofPlan;
  const tone = status.every(({ state }) => state === 'healthy') ? 'green' : 'red';
  return [...ofPlan, verdict(tone, describeHealth(status), '#status')];
}

function jumpTo(selector: string): void {
  const target = document.querySelector(selector) as HTMLElement;
  target.tabIndex = -1;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

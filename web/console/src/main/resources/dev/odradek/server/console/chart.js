// A line chart of the last minutes. The browser takes the samples while a page is open, because the broker keeps no history.
import { html } from './lib/lit-html.js';
import uPlot from './lib/uPlot.esm.js';

const KEPT_SECONDS = 600;
const LEAST_SECONDS = 60;
const HEIGHT = 180;
const darkness = matchMedia('(prefers-color-scheme: dark)');
const colour = name => () => getComputedStyle(document.documentElement).getPropertyValue(name);

/** Appends a sample and drops the old ones. A sample is a time in seconds, then a value for each line. */
export const withSample = (samples, ms, ...values) =>
  [...samples.filter(([seconds]) => seconds > ms / 1000 - KEPT_SECONDS && seconds < ms / 1000), [ms / 1000, ...values]];

class LiveChart extends HTMLElement {
  #plot;
  #resizing = new ResizeObserver(() => this.#plot?.setSize({ width: this.clientWidth, height: HEIGHT }));
  #repaint = () => this.#plot?.redraw();
  #data = [[]];

  set samples(samples) {
    this.#data = [0, ...this.lines].map((line, index) => samples.map(sample => sample[index] ?? null));
    this.#plot?.setData(this.#data);
  }

  connectedCallback() {
    const axis = { stroke: colour('--faint'), grid: { stroke: colour('--line'), width: 1 }, ticks: { show: false }, font: '12px system-ui' };
    const lastOf = (plot, index) => plot.data[index].at(-1);
    this.#plot = new uPlot({
      width: this.clientWidth,
      height: HEIGHT,
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { range: plot => [Math.min(plot.data[0][0], plot.data[0].at(-1) - LEAST_SECONDS), plot.data[0].at(-1)] },
        y: { range: (plot, least, most) => [0, Math.max(4, most * 1.15)] },
      },
      axes: [
        { ...axis, size: 28, space: 90, values: (plot, ticks) => ticks.map(seconds => new Date(seconds * 1000).toTimeString().slice(0, 8)) },
        { ...axis, size: 68, space: 36, values: (plot, ticks) => ticks.map(this.format) },
      ],
      series: [
        { class: 'hidden' },
        ...this.lines.map((label, index) => ({
          label,
          width: 2,
          points: { show: false },
          stroke: colour(`--series-${index}`),
          fill: colour(`--series-${index}-fill`),
          value: (plot, value, line, pointed) => this.format(pointed == null ? lastOf(plot, line) : value),
        })),
      ],
    }, this.#data, this);
    this.#resizing.observe(this);
    darkness.addEventListener('change', this.#repaint);
  }

  disconnectedCallback() {
    this.#resizing.disconnect();
    darkness.removeEventListener('change', this.#repaint);
    this.#plot.destroy();
    this.#plot = undefined;
  }
}
customElements.define('live-chart', LiveChart);

export const chart = (title, lines, samples, format) => html`
  <figure class="card">
    <figcaption>${title}</figcaption>
    <live-chart .lines=${lines} .format=${format} .samples=${samples}></live-chart>
  </figure>`;

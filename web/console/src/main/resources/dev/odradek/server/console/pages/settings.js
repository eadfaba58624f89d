import { html, nothing } from '../lib/lit-html.js';
import { reload } from '../address.js';
import { get, path, send } from '../api.js';
import { badge, faint, field, formButton, table } from '../parts.js';
import { topicFrame } from './topic.js';

const editing = (topic, setting) => formButton({
  opener: html`Edit<span class="spoken"> ${setting.name}</span>`,
  title: setting.name,
  submit: 'Save',
  mood: 'small',
  fields: html`
    ${field('Value', html`<input name="value" value=${setting.value} autocomplete="off">`, setting.meaning)}
    ${setting.isOwn ? html`<label class="check"><input type="checkbox" name="resets"> Go back to the default</label>` : nothing}`,
  async action({ value, resets }) {
    await send('PATCH', path`/topics/${topic}/settings`, resets ? { reset: [setting.name] } : { set: { [setting.name]: value } });
    reload();
  },
});

export const settingsPage = name => ({
  title: name,
  load: () => Promise.all([get(path`/topics/${name}`, { limit: 1 }), get(path`/topics/${name}/settings`)]),
  view: ([{ summary }, { settings }]) => html`
    ${topicFrame(summary, 'Settings')}
    ${table('Settings', settings.filter(each => each.meaning || each.isOwn), [
      ['Setting', each => html`<code>${each.name}</code>`, 'tight'],
      ['Value', each => html`<code>${each.value}</code> ${each.isOwn ? badge('set here') : nothing}`, 'tight'],
      ['Meaning', each => faint(each.meaning || 'It has no effect in Odradek.'), 'wide'],
      [html`<span class="spoken">Change</span>`, each => editing(name, each)],
    ])}`,
});

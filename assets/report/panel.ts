import { type Address, viewOf } from './address';
import { describeInstance } from './details';
import { button, fill, h } from './dom';
import { type Fleet, loadDetails } from './fleet';
import type { ClusterDetails } from './model';

/** The dialog for the instance that the address names. */
export function addPanel(fleet: Fleet, address: Address): HTMLDialogElement {
  const dialog = h('dialog', { 'aria-labelledby': 'detail-title' });
  const close = (): void => address.closePanel();
  let unpacked: { readonly cluster: string; readonly details: Promise<ClusterDetails> } | undefined;

  async function follow(): Promise<void> {
    const { id } = address.view;
    if (id === undefined) return dialog.close();
    const cluster = id.slice(0, id.indexOf('/'));
    if (unpacked?.cluster !== cluster) unpacked = { cluster, details: loadDetails(cluster) };
    const details = (await unpacked.details)[id];
    if (id !== address.view.id) return;
    const closer = button(['Close ', h('kbd', {}, 'Esc')], close);
    const nameAt = id.lastIndexOf('/') + 1;
    const title = h('h2', { id: 'detail-title' }, h('span.quiet', {}, id.slice(0, nameAt)), id.slice(nameAt));
    const body = details ? describeInstance(fleet, id, details) : 'This report has no such instance.';
    fill(dialog, h('header', {}, title, closer), h('div.panel', {}, body));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    closer.focus();
  }

  // Following the link itself would drop the filters, and the focus, to which the dialog returns when it closes.
  document.addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (!(document.activeElement instanceof HTMLInputElement)) link.focus();
    address.go({ ...address.view, id: viewOf(link.hash).id });
  });
  dialog.addEventListener('cancel', (event) => {
    // The dialog closes once the address has changed, so that the two never disagree.
    event.preventDefault();
    close();
  });
  dialog.addEventListener('click', (event) => event.target === dialog && event.offsetX < 0 && close());
  document.body.append(dialog);
  address.watch(follow);
  return dialog;
}

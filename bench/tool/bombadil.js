// Bombadil's default properties and weights, with three changes that help it: it
// types short texts quickly, does not log out, and waits while nothing can be clicked.
import { actions, weighted } from "@antithesishq/bombadil/browser";
import { clicks, inputs, navigation, scroll, waitOnce } from "@antithesishq/bombadil/browser/defaults/actions";

export {
  noConsoleErrors,
  noHttpErrorCodes,
  noUncaughtExceptions,
  noUnhandledPromiseRejections,
} from "@antithesishq/bombadil/browser/defaults/properties";

/**
 * Maps the actions of a weighted tree, and drops those that become undefined.
 * @param {any} tree
 * @param {(action: any) => any} change
 * @returns {any}
 */
function rewrite(tree, change) {
  if (!tree.branches) {
    const value = change(tree.value);
    return value ? { value } : { branches: [] };
  }
  const branches = [];
  for (const [weight, branch] of tree.branches) {
    const rewritten = rewrite(branch, change);
    if (rewritten.branches?.length !== 0) branches.push([weight, rewritten]);
  }
  return { branches };
}

/** @param {any} action */
function unlessLogOut(action) {
  return /log ?out/i.test(JSON.stringify(action.Click.fingerprint)) ? undefined : action;
}

/** @param {any} action */
function quickly(action) {
  if (!action.TypeText) return action;
  const { text } = action.TypeText;
  return { TypeText: { text: text.Text ? { Text: [1, 12] } : text, delayMillis: [1, 2] } };
}

const whenClickable = (/** @type {any} */ generator) =>
  actions(() => (clicks.generate().branches?.length === 0 ? [] : generator.generate()));

export const tuned = weighted([
  [100, actions(() => rewrite(clicks.generate(), unlessLogOut))],
  [100, actions(() => rewrite(inputs.generate(), quickly))],
  [50, scroll],
  [10, whenClickable(navigation)],
  [1, waitOnce],
  // Where nothing can be clicked, it waits for a page that is loading or leaves a dead end.
  [1, actions(() => (clicks.generate().branches?.length === 0 ? weighted([[4, "Wait"], [1, navigation]]).generate() : []))],
]);

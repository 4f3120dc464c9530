// The commands that the driver may call. All but frameElement answer in JSON.

import { aim, frameElement, scrollToEnd, throughFrame } from "./aim.js";
import { withBuiltins } from "./builtins.js";
import { edit, findOption } from "./edit.js";
import { inspectControl, wholePage } from "./inspect.js";
import { showControl, textsInView } from "./masks.js";
import { settle } from "./settle.js";
import { restoreStorage, saveStorage } from "./storage.js";

/** @param {(...args: any[]) => unknown} command */
function direct(command) {
  return (/** @type {unknown[]} */ ...args) => withBuiltins(() => JSON.stringify(command(...args) ?? {}));
}

/** @param {(...args: any[]) => Promise<unknown>} command */
function awaited(command) {
  return async (/** @type {unknown[]} */ ...args) => {
    const result = await command(...args);
    return withBuiltins(() => JSON.stringify(result ?? {}));
  };
}

/** The texts of the scripts that stand in the document and may run. */
function inlineScripts() {
  return [...document.scripts].filter((script) => !script.src && !script.type.includes("json")).map((script) => script.text);
}

Object.defineProperty(window, "__rummage", {
  value: Object.freeze({
    settle, frameElement,
    aim: direct(aim), edit: direct(edit), findOption: direct(findOption), throughFrame: direct(throughFrame), scrollToEnd: direct(scrollToEnd),
    textsInView: direct(textsInView), showControl: direct(showControl), inspectControl: direct(inspectControl), wholePage: direct(wholePage),
    saveStorage: awaited(saveStorage), restoreStorage: awaited(restoreStorage), inlineScripts: direct(inlineScripts),
  }),
});
